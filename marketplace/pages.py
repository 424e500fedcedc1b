"""The frame of a stand-in's marketplace pages."""

from html import escape

from marketplace.standin import Response

STYLE = """
* { box-sizing: border-box }
body { margin: 0; font: 16px/1.5 system-ui, sans-serif; color: #1a202c; background: #f5f4f0 }
header { padding: .6rem 1rem; background: #1a202c; color: #fff; display: flex; flex-wrap: wrap; gap: 0 1rem }
header a { color: inherit; font-weight: 600 }
main { max-width: 72rem; margin: auto; padding: 1rem }
h1 { font-size: 1.4rem } h2 { font-size: 1.1rem; margin: 0 }
section { margin: 1rem 0; padding: 1rem; background: #fff; border: 1px solid #ddd; border-radius: 10px;
  overflow-x: auto }
form { display: flex; flex-wrap: wrap; align-items: center; gap: .5rem; margin: .5rem 0 }
button, input { font: inherit; padding: .45rem .9rem; border: 1px solid #767676; border-radius: 8px }
button { background: #1d4fb8; border-color: #1d4fb8; color: #fff; cursor: pointer }
table { border-collapse: collapse } th, td { padding: .3rem 1.2rem .3rem 0; text-align: left }
iframe { width: 100%; height: 80vh; border: 1px solid #ccc; border-radius: 10px; background: #fff }
"""


def page(service: str, title: str, html: str, status: int = 200) -> Response:
    """`html` goes in as it is, so the caller escapes what it puts there."""
    text = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="data:,"><title>{escape(title)}</title><style>{STYLE}</style>'
        f'<header><a href="/">Stand-in for {service}</a>'
        "<span>A rehearsal: no real money moves.</span></header>"
        f"<main><h1>{escape(title)}</h1>{html}</main></html>"
    )
    return Response(status, text.encode(), {"Content-Type": "text/html; charset=utf-8"})


def redirect(url: str) -> Response:
    return Response(303, b"", {"Location": url})
