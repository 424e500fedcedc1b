"""A small dataset in the UNC layout, whose every fact a test can work out for itself."""

import json
import pickle

from PIL import Image, ImageDraw

SIZE = (640, 480)
BOXES = {"red": [40, 60, 160, 200], "blue": [400, 200, 180, 220]}


def write_unc(root, pictures=6, splits=("testA",)):
    """Each picture has a red and a blue block. The red one's ref_id is even, the blue one's odd."""
    folder, images = root / "blocks", root / "images" / "mscoco" / "images" / "train2014"
    folder.mkdir(parents=True)
    images.mkdir(parents=True)
    instances = {"images": [], "annotations": [], "categories": [{"id": 7, "name": "block"}]}
    refs = []
    for number in range(pictures):
        image_id = 1000 + number
        name = f"COCO_train2014_{image_id:012}.jpg"
        instances["images"].append({"id": image_id, "file_name": name, "width": SIZE[0], "height": SIZE[1]})
        image = Image.new("RGB", SIZE, (230, 230, 100 + number % 150))
        for colour, (x, y, w, h) in BOXES.items():
            ImageDraw.Draw(image).rectangle([x, y, x + w - 1, y + h - 1], fill=colour)
            ref_id = len(refs)
            shared = {"image_id": image_id, "category_id": 7}
            outline = [[x, y, x + w, y, x + w, y + h, x, y + h]]
            annotation = {"id": 5000 + ref_id, "bbox": [x, y, w, h], "iscrowd": 0, "segmentation": outline}
            instances["annotations"].append(shared | annotation | {"area": w * h})
            sentences = [
                {"sent_id": 2 * ref_id + i, "sent": text, "raw": text.capitalize(), "tokens": text.split()}
                for i, text in enumerate([f"{colour} block", f"the {colour} one"])
            ]
            ref = {"ref_id": ref_id, "ann_id": 5000 + ref_id, "split": splits[number % len(splits)]}
            refs.append(shared | ref | {"sentences": sentences})
        image.save(images / name)
    (folder / "instances.json").write_text(json.dumps(instances))
    (folder / "refs(unc).p").write_bytes(pickle.dumps(refs, protocol=2))
    return folder


def colour_of(ref_id):
    return "blue" if int(ref_id) % 2 else "red"


def set_rows(wordings, pictures):
    return [(ref, wording.format(colour_of(ref))) for ref in range(2 * pictures) for wording in wordings]


def write_outputs(path, rows):
    """`rows` are pairs of ref_id and text."""
    path.write_text(json.dumps({"predictions": [{"ref_id": ref, "sent": text} for ref, text in rows]}))
    return path
