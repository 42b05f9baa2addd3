"""The Celery application. Its one task takes a job's id and is safe to run twice."""

from celery import Celery

app = Celery("inin")
app.config_from_object("django.conf:settings", namespace="CELERY")


@app.task(name="inin.run_job", acks_late=True)  # type: ignore[untyped-decorator]
def run_job(job_id: int) -> None:
    from annotator import jobs  # late, because jobs sends this task

    jobs.run(job_id)
