"""Sending a run's status to an Apprise service or a webhook."""

from typing import Any

import requests
from apprise import Apprise, NotifyFormat, NotifyType

from ...common import InputError, load_secret

NOTIFY_TYPES = {"published": NotifyType.SUCCESS, "held": NotifyType.WARNING, "failed": NotifyType.FAILURE}
TIMEOUT_SECONDS = 10


def create_notifier(redacted_url: str) -> Any:
    """Return the Apprise plugin for a URL, or None for a plain webhook. Raise InputError if it is neither."""
    url = load_secret(redacted_url)
    if notifier := Apprise.instantiate(url):
        return notifier
    try:
        with requests.Session() as session:
            session.get_adapter(requests.Request("POST", url).prepare().url or "")
    except requests.RequestException:
        message = f"Apprise does not support the URL {redacted_url}. Give one such as slack://… or https://…."
        raise InputError(message) from None
    return None


def send_notification(redacted_url: str, title: str, status: dict[str, Any]) -> bool:
    """Send the content of status.json, and return whether it was delivered."""
    message, notify_type = status["message"], NOTIFY_TYPES[status["status"]]
    if notifier := create_notifier(redacted_url):
        return bool(Apprise(notifier).notify(message, title, notify_type, NotifyFormat.TEXT))
    # The payload is that of Apprise's json://, which cannot be used because it consumes the URL's query.
    payload = {"version": "1.0", "title": title, "message": message, "attachments": [], "type": notify_type.value}
    try:
        with requests.post(load_secret(redacted_url), json=payload, timeout=TIMEOUT_SECONDS, stream=True) as response:
            return response.ok and response.request.method == "POST"  # a redirect to GET drops the payload
    except OSError:  # the base class of RequestException
        return False
