"""The work that gets killed. Each kind runs whole once, to learn its length, and is then killed at random points."""

import json
import os
import random
import shutil
import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress
from itertools import count

import anyio
import psutil

from yt_assets import api
from yt_assets.library import database
from yt_assets.library.database import open_library, value
from yt_assets.library.migrations import FORMAT_VERSION, MIGRATIONS
from yt_assets.search import ann, indexing
from yt_assets_tests.conftest import SCRIPTS, assistant, call, eventually, free_port
from yt_assets_tests.kills.commands import kill_family, run, succeed
from yt_assets_tests.kills.promises import Promises, note_write
from yt_assets_tests.test_formats import unpack_format_1

_A_LATER_MIGRATION = """CREATE TABLE later AS SELECT range AS n, md5(n::VARCHAR) AS filler FROM range(400000);
    ALTER TABLE summaries ADD COLUMN migrated INTEGER DEFAULT 0"""


def _as_a_later_release():
    MIGRATIONS.append(_A_LATER_MIGRATION)
    database.FORMAT_VERSION = len(MIGRATIONS)


class Harness:
    def __init__(self, home, youtube, embedding_url, seed):
        self.home, self.youtube, self.random = home, youtube, random.Random(seed)
        self.promises, self.kills = Promises(home), Counter()
        self._service = {"OPENAI_BASE_URL": embedding_url}
        self._seconds, self._numbers, self._published = {}, count(), {}
        self._kind = self._backend = None

    def kill(self, plan):
        """`plan` says how many kills each kind gets."""
        self._acknowledge(succeed("fetch", *self._publish(2)))
        kinds = list(Counter(plan).elements())
        self.random.shuffle(kinds)
        for self._kind in kinds:
            before = self.kills[self._kind]
            while self.kills[self._kind] == before:
                getattr(self, self._kind)()
                succeed("fetch-pending", **self._service)
                self.promises.check()
            yield self._kind

    def _attempt(self, *arguments, **options):
        whole_s = self._seconds.get(self._kind)
        delay_s = whole_s and self.random.random() * whole_s
        ended = run(*arguments, kill_after_s=delay_s, **self._service, **options)
        if ended.was_killed and whole_s:
            self.kills[self._kind] += 1
        else:
            assert ended.code == 0, ended
            self._seconds[self._kind] = max(ended.seconds, (whole_s or 0) * 0.8)
        return ended

    def _publish(self, how_many):
        ids = [f"kill{next(self._numbers):07}" for _ in range(how_many)]
        lines = {each: [f"This is word{each} here.", "It has a second sentence."] for each in ids}
        self.youtube.publish(*(self.youtube.talk(each, lines[each]) for each in ids))
        self._published |= {each: " ".join(lines[each]) for each in ids}
        return ids

    def _acknowledge(self, ended):
        for line in ended.output.splitlines():
            self._promise(line.removeprefix("stored "))

    def _promise(self, video_id):
        self.promises.videos[video_id] = self._published[video_id]

    def _any_video(self):
        return self.random.choice(list(self.promises.videos))

    def _words(self):
        return f"Remember token{next(self._numbers):06} well."

    def ingest(self):
        self._acknowledge(self._attempt("fetch", *self._publish(2)))

    def refetch(self):
        self._attempt("fetch", "--force", self._any_video())

    def summary(self):
        video_id, words = self._any_video(), self._words()
        if self._attempt("save-summary", video_id, words).output:
            self.promises.summaries[video_id].append(words)

    def rating(self):
        video_id, rating = self._any_video(), self.random.choice([1, -1])
        ended = self._attempt("like" if rating > 0 else "dislike", video_id)
        note_write(self.promises.ratings[video_id], rating, ended.output)

    def translation(self):
        video_id, words = self._any_video(), self._words()
        with open_library(self.home) as db:
            from yt_assets.subtitles import script

            sentence_id = self.random.choice(script.load(db, video_id, "ko").sentences).id
        (file := self.home.parent / "translation.json").write_text(json.dumps({sentence_id: words}))
        ended = self._attempt("subtitles", "save", video_id, file, "--to", "ko")
        note_write(self.promises.translations[video_id, sentence_id], words, ended.output)

    def note(self):
        """Few killed writes get as far as their answer, so each follows one that did."""
        kept, words = self._words(), self._words()
        succeed("memory", "write", kept, "--project", "kills", **self._service)
        self.promises.notes.append(kept)
        if self._attempt("memory", "write", words, "--project", "kills").output:
            self.promises.notes.append(words)
        found = succeed("memory", "query", kept.split()[1], "--project", "kills", "--json", **self._service)
        assert kept in found.output

    def upkeep(self):
        """A delete compacts the library, builds the indexes anew and extends HNSW."""
        [doomed] = self._publish(1)
        succeed("fetch", doomed, **self._service)
        self._attempt("delete", doomed)
        again = run("delete", doomed, **self._service)
        assert again.code == 0 or "not found" in again.errors, again
        succeed("fetch", self._any_video(), **self._service)
        manifest = indexing.update(self.home)
        assert not manifest.is_wasteful and not ann.is_behind(manifest)

    def rebuild(self):
        shutil.rmtree(self.home / "index")
        self._attempt("search", "--fts", "sentence")

    def reembed(self):
        self._backend = "local" if self._backend == "openai" else "openai"
        self._attempt("reembed", YT_EMBEDDING_BACKEND=self._backend)
        assert succeed("search", "second sentence", **self._service).output
        succeed("reembed", YT_EMBEDDING_BACKEND=self._backend, **self._service)
        assert api.status().embedding_model.startswith(self._backend)

    def migration(self):
        """Of a new library, and of a format-1 library under a release with one more migration."""
        shutil.rmtree(other := self.home.with_name("migrated"), ignore_errors=True)
        if is_old := self.random.random() < 0.7:
            unpack_format_1(other)
        options = {"YT_HOME": str(other), "prepare": _as_a_later_release}
        self._attempt("status", **options)
        query = """SELECT (SELECT version FROM library.format), (SELECT count(*) FROM library.later),
            (SELECT count(migrated) FROM library.summaries), (SELECT count(*) FROM translations)"""
        found = succeed("sql", query, **options).output.splitlines()[1].split()
        assert [*map(int, found)] == [FORMAT_VERSION + 1, 400_000, 2 * is_old, 3 * is_old]

    def conversion(self):
        shutil.rmtree(other := self.home.with_name("converted"), ignore_errors=True)
        unpack_format_1(other)
        options = {"YT_HOME": str(other), "YT_MODEL_CACHE": str(other / "models")}
        self._attempt("search", "--vector", "a rice dish", **options)
        assert "cooking0002" in succeed("search", "--vector", "-k", 1, "a rice dish", **options).output

    def restore(self):
        shutil.rmtree(backup := self.home.with_name("backup"), ignore_errors=True)
        succeed("backup", backup)
        self._attempt("restore", "--force", backup)
        succeed("restore", "--force", backup)
        shutil.rmtree(self.home / "replaced")

    def server(self):
        """An MCP server and its worker, while an assistant fetches, summarizes and rates."""
        whole_s, before = self._seconds.get("server"), set(psutil.Process().children())
        killed = threading.Event()

        async def work():
            async with assistant(**self._service) as client:
                [server] = set(psutil.Process().children()) - before
                timer = threading.Timer(
                    self.random.random() * (whole_s or 0), lambda: [killed.set(), kill_family(server.pid)]
                )
                started = time.monotonic()
                if whole_s:
                    timer.start()
                try:
                    await self._assist(client)
                    self._seconds["server"] = time.monotonic() - started
                finally:
                    timer.cancel()

        try:
            anyio.run(work)
        except Exception as error:
            if not killed.is_set() or (isinstance(error, ExceptionGroup) and error.subgroup(AssertionError)):
                raise
        self.kills["server"] += killed.is_set()

    async def _assist(self, client):
        [video_id] = self._publish(1)
        for step in range(5):
            if step == 2:
                reply = await client.call_tool("fetch", {"url": video_id})
                if not reply.is_error and reply.structured_content["status"] == "ok":
                    self._promise(video_id)
            target, words = self._any_video(), self._words()
            await call(client, "save_summary", video_id=target, summary_md=words)
            self.promises.summaries[target].append(words)
            note_write(self.promises.ratings[target], 1, False)
            await call(client, "like", video_id=target)
            note_write(self.promises.ratings[target], 1, True)

    def daemon(self):
        """`yt-ai up` and all its processes, in the middle of a run. The next `up` must finish the work unasked."""
        ids = self._publish(8)
        history = self.home.with_name("watch-history.json")
        history.write_text(json.dumps([{"titleUrl": f"https://youtu.be/{each}"} for each in ids]))
        succeed("import", history)
        started = self.random.randrange(1, len(ids) - 3)
        self._up_until(lambda: self._count("stage = 'discovered'") <= len(ids) - started)
        self.kills["daemon"] += 1
        self._up_until(lambda: not self._count("stage != 'embedded'"))
        for video_id in ids:
            self._promise(video_id)

    def _up_until(self, condition):
        command = [SCRIPTS / "yt-ai", "up", "--port", str(free_port())]
        with subprocess.Popen(command, env=os.environ | self._service, stdout=subprocess.DEVNULL) as up:
            try:
                eventually(lambda: up.poll() is not None or condition())
                assert up.poll() is None, "`up` stopped by itself"
            finally:
                with suppress(psutil.Error):
                    kill_family(up.pid)

    def _count(self, condition):
        with open_library(self.home) as db:
            return value(db, f"SELECT count(*) FROM videos WHERE {condition}")
