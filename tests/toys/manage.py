"""The `refstudy` command with the toy task and the toy type of question, as if they were in the source."""

import operator
import os

import django

from evalsite.cli.main import main


def register(setitem):
    """Add the lines that a real task and type of question would have in the four registries."""
    from analysis import tasks as analysed_tasks
    from analysis.studies import questions as analysed_questions
    from evalsite.studies import questions, tasks

    setitem(tasks.TASKS, "fits", "tests.toys.fits.task.Fits")
    setitem(analysed_tasks.TASKS, "fits", "tests.toys.fits")
    setitem(questions.TYPES, "slider", "tests.toys.slider.question.Slider")
    setitem(analysed_questions.TYPES, "slider", "tests.toys.slider.results.Slider")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "evalsite.settings"
    django.setup()
    register(operator.setitem)
    main()
