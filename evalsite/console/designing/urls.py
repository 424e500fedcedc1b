from django.urls import path

from evalsite.console.designing import drafting, editing, previewing, reviewing

DRAFT = "studies/<str:name>/draft/"

urlpatterns = [
    path("new/", editing.new, name="new"),
    path(DRAFT, drafting.page, name="draft"),
    path(f"{DRAFT}edit/", editing.edit, name="draft-edit"),
    path(f"{DRAFT}review/", reviewing.review, name="draft-review"),
    path(f"{DRAFT}preview/", previewing.page, name="draft-preview"),
    path(f"{DRAFT}preview/call/", previewing.call, name="draft-preview-call"),
    path(f"{DRAFT}open/", drafting.freeze, name="draft-open"),
    path(f"{DRAFT}delete/", drafting.delete, name="draft-delete"),
    path("studies/<str:name>/design.toml", drafting.file, name="design-file"),
]
