"""Requesting a node's name and description from an OpenAI-compatible chat API."""

import json
import os
import re

import httpx

API_KEY_VARIABLE = "MICROCLUST_NAMER_KEY"
TIMEOUT_SECONDS = 120
MAX_RESPONSE_BYTES = 1_000_000
MAX_NAME_LENGTH = 60
MAX_DESCRIPTION_LENGTH = 300
SYSTEM_PROMPT = (
    "You name the categories of a course catalog. Reply with two lines of plain text, in the language of the titles: "
    "a name of one to four words that an editor would publish, and then one sentence on what the category covers."
)


class LLMError(Exception):
    """A request failed. The message is the HTTP status or the error type, and contains no secret."""


def create_client() -> httpx.Client:
    key = os.environ.get(API_KEY_VARIABLE)
    return httpx.Client(headers={"Authorization": f"Bearer {key}"} if key else {}, timeout=TIMEOUT_SECONDS)


def request_name(client: httpx.Client, base_url: str, model: str, terms: str, titles: str) -> tuple[str, str]:
    """Return a name and a description. Each is "" if the response has no valid one."""
    prompt = f"Top terms: {terms}\nTypical titles: {titles}"
    messages = [{"role": "system", "content": SYSTEM_PROMPT}, {"role": "user", "content": prompt}]
    url = base_url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    try:
        with client.stream("POST", url, json={"model": model, "messages": messages, "temperature": 0}) as response:
            body = next(response.raise_for_status().iter_bytes(MAX_RESPONSE_BYTES), b"")
        return _parse_name_response(json.loads(body)["choices"][0]["message"]["content"])
    except httpx.HTTPStatusError as error:
        raise LLMError(f"HTTP {error.response.status_code}") from None
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError) as error:
        raise LLMError(type(error).__name__) from None


def _parse_name_response(content: str) -> tuple[str, str]:
    lines = re.sub(r"(?s)<think>.*?</think>", "", content).splitlines()
    lines = [re.sub(r"(?i)^[\W\d]*(?:name|description)\W*:", "", line) for line in lines]
    lines = [" ".join("".join(filter(str.isprintable, line)).split()).strip('*#"“”` ') for line in lines]
    name, description, *_ = [*filter(None, lines), "", ""]
    return (
        name.removesuffix(".") if len(name) <= MAX_NAME_LENGTH else "",
        description if len(description) <= MAX_DESCRIPTION_LENGTH else "",
    )
