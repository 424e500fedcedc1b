"""A real server, with its pictures in a bucket, takes over a study that an earlier release opened."""

import httpx

from tests.installation import prepared
from tests.photos import decoded, write_photos
from tests.system.proxies import until
from tests.system.test_deployment import bucket

FILES = "select file from studies_studytarget union select file from game_gametarget"
AS_BEFORE = """
from evalsite.game.models import GameTarget
from evalsite.studies.models import StudyTarget
for target in StudyTarget.objects.all():
    StudyTarget.objects.filter(pk=target.pk).update(file=target.picture.file)
GameTarget.objects.update(file="")
"""


def test_full_size_pictures_are_never_served_and_a_job_replaces_them(tmp_path):
    with bucket() as (endpoint, stored):
        environment = {"REFSTUDY_FILES": "s3://lab/site", "AWS_ENDPOINT_URL_S3": endpoint}
        with prepared(tmp_path / "home", AWS_DEFAULT_REGION="us-east-1", **environment) as site:
            site.run("import_dataset", "photos", write_photos(tmp_path / "photos", 3, scale=5))
            link = site.open_study(
                name="old", dataset="photos", splits=["test"], systems=["human"], targets=3
            )
            site.open_game(name="old-game", dataset="photos")
            files = set(site.query(FILES))
            site.run("shell", "-c", AS_BEFORE)
            for (name,) in files:
                stored.Object(f"site/{name}").delete()

            site.serve("--site-only")
            with httpx.Client(base_url=site.url, trust_env=False, timeout=60) as web:
                joined = web.post("/api/join/", json={"key": link.rpartition("/")[2], "consent": True}).json()
                assert decoded(web.get(joined["step"]["image"]["url"]).content).size == (2000, 1500)
            assert len(list(stored.objects.all())) == 3 + 1
            site.kill()

            site.serve()
            until(lambda: site.query("select kind, state from jobs_job") == [("prepare-pictures", "done")])
            assert set(site.query(FILES)) == files
            assert {f"site/{name}" for (name,) in files} < {each.key for each in stored.objects.all()}
            assert list(site.home.rglob("*.jpg")) == []
