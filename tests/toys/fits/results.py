import pyarrow as pa

from analysis.studies.measures import Measure
from analysis.studies.task import TaskResults


class Results(TaskResults):
    step = "fits"
    stored = {"fits": pa.bool_()}
    meanings = {"fits": ("integer", "1 if the worker said that the description fits the target, else 0.")}
    vote = Measure("fits", "fits", (0, 1))
    measures = [vote]
    legend = "1 means that the worker said that the description fits."
