"""Prolific's stand-in, with what a researcher can do on the service's own site."""

from marketplace.money import to_cents
from prolific.standin import studies
from prolific.standin.server import ProlificStandIn


class WithResearcher(ProlificStandIn):
    def by_hand(self, action):
        """PAUSE, START or STOP the latest published study."""
        with self._present() as account:
            studies.transition(account, {"action": action}, _latest(account).id)

    def adjust(self, reward):
        """Raise that study's reward, as one does to settle underpayment. Those already paid get the rest."""
        with self._present() as account:
            study = _latest(account)
            for row in study.submissions:
                if row.status == "APPROVED":
                    account._pay(row, "reward", to_cents(reward) - study.reward)
            study.fields["reward"] = to_cents(reward)


def _latest(account):
    return [study for study in account.studies.values() if study.state != "UNPUBLISHED"][-1]
