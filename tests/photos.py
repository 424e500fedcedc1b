"""Photos as a phone leaves them: large, noisy, and full of what their owner would not publish."""

import io
import struct
import zlib

import numpy as np
from PIL import Image, ImageCms, ImageDraw, PngImagePlugin

from tests import samples

SECRET = b"Owner's name, and home street"
GPS = 0x8825


def encoded(picture, format="JPEG", **options):
    picture.save(content := io.BytesIO(), format, **options)
    return content.getvalue()


def decoded(content):
    return Image.open(io.BytesIO(content))


def noise(size, seed=1):
    return Image.fromarray(np.random.default_rng(seed).integers(256, size=(*size[::-1], 3), dtype=np.uint8))


def private_exif(orientation=6):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = orientation, SECRET.decode()
    exif.get_ifd(GPS).update({1: "N", 2: (55.0, 56.0, 1.5), 0x1B: SECRET})
    exif.get_ifd(0x8769)[0x927C] = SECRET  # the maker's note
    return exif


def segment(marker, payload):
    return struct.pack(">BBH", 0xFF, marker, len(payload) + 2) + payload


def png_chunk(kind, payload):
    return struct.pack(">I", len(payload)) + kind + payload + struct.pack(">I", zlib.crc32(kind + payload))


def private(picture, format="JPEG", **options):
    """The file with `SECRET` in every place that its format has for it, and a video after its end."""
    texts = PngImagePlugin.PngInfo()
    texts.add_text("Author", SECRET.decode())
    texts.add_text("Comment", SECRET.decode(), zip=True)
    texts.add_itxt("XML:com.adobe.xmp", SECRET.decode())
    said = {"exif": private_exif(), "xmp": SECRET, "comment": SECRET, "pnginfo": texts}
    content = encoded(picture, format, **said, **options)
    if format == "JPEG":
        iptc = segment(0xED, b"Photoshop 3.0\0" + SECRET)
        thumbnail = segment(0xE0, b"JFXX\0\x10" + encoded(noise((8, 8)), comment=SECRET))
        content = content[:2] + iptc + thumbnail + content[2:-2] + segment(0xFE, SECRET) + content[-2:]
    elif format == "PNG":
        content = content[:-12] + png_chunk(b"caBX", SECRET) + content[-12:]
    elif format == "WEBP":
        body = content[8:] + b"C2PA" + struct.pack("<I", len(SECRET)) + SECRET + b"\0" * (len(SECRET) % 2)
        content = b"RIFF" + struct.pack("<I", len(body)) + body
    return content + b"\0\0\0\x18ftypmp42\xff\xd8\xff\xda" + SECRET + b"\xff\xd9"


def swapping_profile(name="Owne"):
    """A monitor's profile that swaps red and blue, named after its owner in four letters."""
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    return swapped.replace("sRGB".encode("utf-16-be"), name.encode("utf-16-be"))


def write_photos(folder, count, scale):
    """A table of photos with the blocks of tests/samples.py, at `scale` times their size."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = ["picture,x,y,width,height,expression,category"]
    for number in range(count):
        photo = Image.new("RGB", [scale * side for side in samples.SIZE], (230, 230, 100 + 5 * number))
        for colour, box in samples.BOXES.items():
            x, y, w, h = (scale * each for each in box)
            ImageDraw.Draw(photo).rectangle([x, y, x + w - 1, y + h - 1], fill=colour)
            rows.append(f"{number}.jpg,{x},{y},{w},{h},{colour} block,block")
        (folder / f"{number}.jpg").write_bytes(encoded(photo, exif=private_exif(orientation=1)))
    (folder / "photos.csv").write_text("\n".join(rows))
    return folder / "photos.csv"
