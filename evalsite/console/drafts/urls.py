from django.urls import path

from evalsite.console import languages
from evalsite.console.drafts.views import draft, editor, preview, review

DRAFT = "studies/<str:name>/draft/"

urlpatterns = [
    path("new/", editor.new, name="new"),
    path("catalogues/<slug:language>.po", languages.download, name="catalogue"),
    path(DRAFT, draft.page, name="draft"),
    path(f"{DRAFT}edit/", editor.edit, name="draft-edit"),
    path(f"{DRAFT}review/", review.review, name="draft-review"),
    path(f"{DRAFT}preview/", preview.page, name="draft-preview"),
    path(f"{DRAFT}preview/call/", preview.call, name="draft-preview-call"),
    path(f"{DRAFT}open/", draft.freeze, name="draft-open"),
    path(f"{DRAFT}delete/", draft.delete, name="draft-delete"),
    path("studies/<str:name>/design.toml", draft.file, name="design-file"),
]
