import threading
import time

from kcdash import KcdashError, jobs


def test_one_job_runs_for_a_key_however_many_tabs_ask(tmp_path):
    release = threading.Event()
    first = jobs.start(tmp_path, "key", "Work", lambda progress: release.wait(30) and "first")
    second = jobs.start(tmp_path, "key", "Work", lambda progress: "second")
    release.set()
    assert second.wait(30) and second is first and first.result == "first"


def test_a_job_stops_at_its_next_report(tmp_path):
    def endless(progress):
        for _ in range(30_000):
            progress(0.5, "Working")
            time.sleep(0.001)

    job = jobs.start(tmp_path, "key", "Work", endless)
    job.cancel()
    assert job.wait(30) and job.state == "cancelled"


def test_a_failure_becomes_a_sentence(tmp_path):
    def fail(progress):
        raise KcdashError("No good.")

    job = jobs.start(tmp_path, "key", "Work", fail)
    assert job.wait(30) and (job.state, job.error) == ("failed", "No good.")
