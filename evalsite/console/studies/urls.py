from django.urls import path

from evalsite.console.studies import steps
from evalsite.console.studies.views import confirmation, extend, overview, pay, questionnaire, workers

START = "studies/<str:name>/"

urlpatterns = [
    path(START, overview.page, name="overview"),
    path(f"{START}state/", overview.change_state, name="change-state"),
    path(f"{START}extend/", extend.page, name="study-extend"),
    path(f"{START}restore/", overview.restore, name="restore-expression"),
    path(f"{START}workers/", workers.page, name="workers"),
    path(f"{START}questionnaire/", questionnaire.page, name="questionnaire"),
    path(f"{START}pay/", pay.page, name="pay"),
    path(f"{START}pay/sync/", pay.sync, name="pay-sync"),
    path(f"{START}pay/stop/", pay.stop, name="pay-stop"),
    path(f"{START}pay/dismiss/", pay.dismiss, name="pay-dismiss"),
    path(f"{START}pay/ledger/", pay.ledger, name="ledger"),
    path(f"{START}pay/ledger.csv", pay.table, {"what": "ledger"}, name="ledger-csv"),
    path(f"{START}pay/submissions.csv", pay.table, {"what": "submissions"}, name="submissions-csv"),
    *(
        path(f"{START}pay/{word}/", confirmation.page, {"step": step}, name=f"pay-{word}")
        for word, step in steps.STEPS.items()
    ),
]
