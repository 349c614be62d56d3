import email
import email.policy
import json
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from yt_assets import api, days, settings
from yt_assets.defs.instance import open_instance
from yt_assets.documents import delivery
from yt_assets.ingest import settling
from yt_assets.library import videos
from yt_assets.library.database import open_library
from yt_assets.records import Metadata, now
from yt_assets_tests.conftest import free_port, json_service
from yt_assets_tests.test_dagster import tick
from yt_assets_tests.youtube import video

PASSWORD = "hunter2secret"


@pytest.fixture
def mailbox(monkeypatch):
    box = SimpleNamespace(mails=[], is_full=False)

    async def receive(server, session, envelope):
        if box.is_full:
            return f"452 No room for {PASSWORD}"
        box.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def log_in(server, session, envelope, mechanism, given):
        return AuthResult(success=given.password == PASSWORD.encode())

    handler, port = SimpleNamespace(handle_DATA=receive), free_port()
    server = Controller(handler, "127.0.0.1", port, authenticator=log_in, auth_require_tls=False)
    server.start()
    address = f"mailto://me:{PASSWORD}@127.0.0.1:{port}?from=me@example.org&to=me@example.org&mode=insecure"
    monkeypatch.setenv("YT_DIGEST_TO", address)
    monkeypatch.setenv("YT_DIGEST_TIME", "00:00")
    yield box
    server.stop()


def hold(home, count, title="Episode"):
    """Videos in today's digest, from a source other than YouTube."""
    made = [Metadata(f"episode-{n:03}", f"https://e.example/{n} (a)", f"{title} {n}") for n in range(count)]
    with open_library(home) as db:
        videos.add(db, made, "subscription")
        db.execute("UPDATE videos SET digest_day = ?, stage = 'embedded'", [days.today()])


def test_it_is_mailed_once_and_again_only_after_a_failure(home, mailbox, monkeypatch):
    monkeypatch.setenv("YT_LANGUAGE", "ko")
    assert not delivery.send(settings.load(), days.today())  # nothing to tell yet
    hold(home, 2)
    mailbox.is_full = True
    [failed] = api.digest().undelivered
    assert failed.service == "mailto" and not tick("delivery_sensor", open_instance(home)).run_requests
    with open_library(home) as db:
        db.execute("UPDATE deliveries SET tried_at = tried_at - INTERVAL 2 MINUTE")
    [request] = tick("delivery_sensor", open_instance(home)).run_requests
    assert request.partition_key == str(days.today())
    mailbox.is_full = False
    written = api.digest(send=True)
    api.delete("episode-000")
    assert not written.undelivered and not tick("delivery_sensor", open_instance(home)).run_requests
    [mail] = mailbox.mails
    assert mail["Subject"].endswith("요일 다이제스트")
    assert 'href="https://e.example/1%20%28a%29">Episode 1<' in mail.get_body(["html"]).get_content()
    assert "Episode 0" not in written.path.read_text("utf-8") + written.html_path.read_text("utf-8")
    assert not [file for file in home.rglob("*") if file.is_file() and PASSWORD.encode() in file.read_bytes()]


def test_one_sent_early_leaves_the_mornings_to_come(home, mailbox, monkeypatch):
    hold(home, 1)
    monkeypatch.setenv("YT_DIGEST_TIME", "23:59:59.999")
    assert not delivery.send(settings.load(), days.today())
    delivery.send(settings.load(), days.today(), asked=True)
    monkeypatch.setenv("YT_DIGEST_TIME", "00:00")
    for _ in range(2):
        delivery.send(settings.load(), days.today())
    assert len(mailbox.mails) == 2


def test_a_chat_gets_whole_entries_and_one_bad_address_stops_no_other(home, monkeypatch):
    hold(home, 120, "@everyone 아주 긴 제목")
    posted = []
    with json_service(lambda body, headers: (posted.append(body), (200, {}))[1]) as url:
        monkeypatch.setenv("YT_DIGEST_TO", f"nonsense-{PASSWORD} {url.replace('http', 'ntfy')}/news?mode=private")
        monkeypatch.setenv("YT_DIGEST_TIME", "00:00")
        for _ in range(2):
            sendings = delivery.send(settings.load(), days.today())
    assert [each.service for each in sendings] == ["an address"] and PASSWORD not in repr(sendings)
    [message] = (each["message"] for each in posted)
    assert len(message.encode()) < 4096 and "@everyone" not in json.dumps(posted)
    assert message.splitlines()[-1] == f"{120 - message.count('https://')} more"


def test_a_late_digest_waits_for_the_poll_and_the_videos(youtube, monkeypatch):
    api.subscribe(channel := youtube.open_channel("night"))
    youtube.publish(video("lastnight02", channel))
    said, steps = [], [lambda: None, api.discover, api.fetch_pending]
    monkeypatch.setattr(settling, "time", SimpleNamespace(sleep=lambda seconds: steps.pop(0)()))
    settling.wait_for_uploads(settings.load(), 5, said.append)  # gives up
    assert settling.outstanding(settings.load(), now()) == "the poll"
    settling.wait_for_uploads(settings.load(), 600, said.append)
    assert said[1:] == ["Waiting for the poll.", "Waiting for the new videos."]
    assert [each.video_id for each in api.read_digest().ready] == ["lastnight02"]
