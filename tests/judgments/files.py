import csv
import io
import json

from django.core.management import call_command

TABLE = """item,system,worker,fluency,errors
1,a,SECRET1,5,0
1,b,SECRET1,3,2
1,a,SECRET2,4,1
1,b,SECRET2,2,
2,a,SECRET1,4,0
2,b,SECRET2,1,3
3,a,SECRET2,5,1
3,b,SECRET1,4,2
4,a,SECRET1,2,0
1,a,SECRET1,1,3
4,b,SECRET1,,NA
"""
COLUMNS = "--item item --system system --rating fluency --rating errors"


def run(*words):
    out = io.StringIO()
    call_command(*map(str, words), stdout=out)
    return out.getvalue()


def imported(path, options, name="x"):
    run("import_judgments", name, path, *options.split())
    return json.loads(run("report", name, "--format", "json"))


def written(folder, content, name="file.csv"):
    if not isinstance(content, str):
        csv.writer(text := io.StringIO()).writerows(content)
        content = text.getvalue()
    (folder / name).write_bytes(content.encode())
    return folder / name


def rating(report, system, name, split="all"):
    return report["splits"][split]["systems"][system]["ratings"][name]
