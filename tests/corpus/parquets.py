"""The sample dataset as the two Hugging Face copies would hold it."""

import json
import pickle

import pyarrow
import pyarrow.parquet


def write_parquet(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    return path


def _joined(folder):
    instances = json.loads((folder / "instances.json").read_text())
    images, things = ({row["id"]: row for row in instances[key]} for key in ("images", "annotations"))
    refs = pickle.loads((folder / "refs(unc).p").read_bytes())
    return [(ref, things[ref["ann_id"]], images[ref["image_id"]]) for ref in refs]


def jxu_rows(folder):
    rows = []
    for ref, thing, image in _joined(folder):
        x, y, w, h = thing["bbox"]
        raw = {"raw_anns": json.dumps(thing), "raw_image_info": json.dumps(image)}
        rows.append(ref | raw | {"bbox": [x, y, x + w, y + h]})
    return rows


def lmms_rows(folder, images, split):
    return [
        {
            "question_id": str(thing["id"]),
            "image": {"bytes": (images / image["file_name"]).read_bytes(), "path": None},
            "question": "Describe the area.",
            "answer": [each["raw"] for each in ref["sentences"]],
            "segmentation": [float(n) for polygon in thing["segmentation"][:1] for n in polygon],
            "bbox": [float(n) for n in thing["bbox"]],
            "iscrowd": 0,
            "file_name": image["file_name"].replace(".jpg", f"_{ref['ref_id'] % 2}.jpg"),
        }
        for ref, thing, image in _joined(folder)
        if ref["split"] == split
    ]
