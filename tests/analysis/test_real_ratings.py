import pytest
import statsmodels.api as sm

from analysis.studies.measures import alpha, coded, describe
from benchmarks.bench_ratings import real_ratings

pytestmark = pytest.mark.realdata

# Ordinal alpha by the krippendorff package, 0.9.0.
ALPHAS = {
    "NeuralREG": [0.14759955651075485, 0.12841939890946785, 0.15479325856572046],
    "RankME 1": [0.7782555852091585, -0.05863614103892556, -0.06557111156106799],
    "RankME 2": [0.01632569738355516],
    "ReproHum": [0.551033038014116],
}


def test_agreement_on_real_ratings(data):
    for name, (rows, measures) in real_ratings(data).items():
        assert [alpha(coded(rows, [measure.column]), measure) for measure in measures] == pytest.approx(
            ALPHAS[name]
        )


def test_intervals_are_about_those_of_statsmodels_clustered_both_ways(data):
    rows, (fluency, *_) = real_ratings(data)["NeuralREG"]
    for _, within in rows.groupby("system"):
        groups = within[["ref_id", "worker"]].apply(lambda column: column.factorize()[0]).to_numpy()
        model = sm.OLS(within["fluency"].to_numpy(), [1] * len(within))
        peer = model.fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True).conf_int()[0]
        assert describe(coded(within, ["fluency"]), fluency)["interval"] == pytest.approx(peer, abs=0.08)
