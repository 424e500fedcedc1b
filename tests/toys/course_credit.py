"""A toy recruiter, which is the worked example of docs/contributor/recruiters.md."""

from evalsite.recruiting.services.base import Arrival, Handover
from evalsite.recruiting.services.link import Link


class CourseCredit(Link):
    title = "the course's site"
    domain = "campus.example"
    routes = {"none": (7, "Students, for course credit")}

    def handover(self, arrival: Arrival) -> Handover:
        return Handover("POST", "https://courses.campus.example/credit", {}, "Claim your credit")
