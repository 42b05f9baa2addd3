"""Reading a response as a person would."""

from lxml import html

from annotator.models import Task
from tests.laws import ACT


def page(client, path, **query):
    response = client.get(path, query)
    assert response.status_code == 200
    return html.fromstring(response.text)


def texts(tree, xpath):
    return [" ".join(element.text_content().split()) for element in tree.xpath(xpath)]


def task_at(path):
    return Task.objects.live().filter(source=f"{ACT}#{path}").earliest("start")


def decide(client, path, **fields):
    response = client.post(f"/annotate/decide/?law={ACT}", {"task": task_at(path).id, **fields})
    assert response.status_code == 200, response.text
    return html.fromstring(response.text)
