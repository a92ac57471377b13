"""Each service's own ways, replayed by a stand-in from its documentation, source or bug reports."""

import json
import math
from contextlib import closing

import pytest
from chat_server import by_word, completion, error, n_tokens, serving

import docsieve as ds
from docsieve.errors import InputError, ServerError
from docsieve.methods.llm.connection import Connection
from docsieve.methods.llm.prompts import Prompt
from docsieve.methods.llm.replies import answer_probability, read_completion

TEXTS = [f"{'A flood' if i % 4 == 0 else 'A vote'} in town {i}." for i in range(14)]
TRUTH = ["flood" in text for text in TEXTS]
YES = '{"relevant": true}'


@pytest.fixture
def server():
    with serving() as server:
        yield server


def read(server, texts=TEXTS, url=None, **settings):
    model = ds.LanguageModel("m", url or server.url, **settings)
    return model.read(Prompt("Floods.", [], model.context), texts)


def gemini_error(status, message, name, **details):
    body = {"code": status, "message": message, "status": name, "details": [details]}
    return status, [{"error": body}], {}


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Invalid prompt: your prompt was flagged.", code="invalid_prompt", param=None),
        (200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}, {}),
        error(400, "The response was filtered.", code="content_filter", param="prompt"),
    ],
    ids=["OpenAI", "Gemini", "Azure"],
)
def test_refusals_cost_one_call_each_and_never_end_the_run(server, refusal):
    server.fault = lambda text, body: refusal if text in TEXTS[:12] else None
    answers = read(server)
    assert [answer.failure for answer in answers] == ["refused"] * 12 + [""] * 2
    assert len(server.requests) == 14
    assert answers[12].score == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("reply", "kind", "words", "most_calls"),
    [
        (
            error(400, "Your credit balance is too low to access the Anthropic API."),
            *("no_credit", "credit balance is too low", 1),
        ),
        (
            gemini_error(
                400, "API key not valid. Please pass a valid API key.", "INVALID_ARGUMENT"
            ),
            *("key_refused", "wants a valid key", 1),
        ),
        (error(429, "Check your plan.", code="insufficient_quota"), "no_credit", "your plan", 1),
        (error(400, "This organization has been disabled."), "rejected", "been disabled", 9),
        (error(403, "Country, region, or territory not supported"), "rejected", "Country", 9),
    ],
    ids=["Anthropic", "Gemini", "OpenAI", "unknown", "forbidden"],
)
def test_a_fault_of_the_account_is_named_at_once(server, reply, kind, words, most_calls):
    server.fault = lambda text, body: reply
    with pytest.raises(ServerError, match=words) as raised:
        read(server)
    assert (raised.value.kind, len(server.requests)) == (kind, most_calls)


def newer_openai(body):
    if "max_tokens" in body:
        words = (
            "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
        )
        return error(400, words, param="max_tokens", code="unsupported_parameter")
    if "logprobs" in body:
        return error(403, "You are not allowed to request logprobs from this model")
    if "temperature" in body:
        return error(400, "'temperature' does not support 0 with this model.", param="temperature")


def no_format(body):
    return "response_format" in body and error(400, "This response_format type is unavailable now")


def gemini(body):
    words = 'Invalid JSON payload received. Unknown name "logprobs": Cannot find field.'
    return "logprobs" in body and gemini_error(400, words, "INVALID_ARGUMENT")


def small_vllm(body):
    words = (
        "'max_tokens' or 'max_completion_tokens' is too large: 2048. This model's maximum context "
        "length is 2048 tokens and your request has 60 input tokens (2048 > 2048 - 60)."
    )
    is_capped = "max_tokens" in body or "max_completion_tokens" in body
    return is_capped and (400, {"object": "error", "message": words, "code": 400}, {})


@pytest.mark.parametrize(
    ("service", "n_rejected", "kept"),
    [
        (newer_openai, 3, "max_completion_tokens response_format"),
        (no_format, 2, "logprobs max_tokens temperature top_logprobs"),
        (gemini, 1, "max_tokens response_format temperature"),
        (small_vllm, 2, "logprobs response_format temperature top_logprobs"),
    ],
)
def test_what_a_server_accepts_is_found_once_and_nothing_else_is_given_up(
    server, service, n_rejected, kept
):
    server.fault = lambda text, body: service(body)
    assert [answer.relevant for answer in read(server)] == TRUTH
    assert len(server.requests) == len(TEXTS) + n_rejected
    assert sorted(server.requests[-1][1].keys() - {"model", "messages"}) == kept.split()


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (completion(f"```json\n{YES}\n```"), True),
        (completion(f'<think>{YES}?</think>\n{{"relevant": false}}'), False),
        (completion(f"{YES}\n\nThe text is about a flood."), True),
        (completion(f"{YES} It is about a flood."), True),
        (completion(f"Here is my answer:\n```\n{YES}\n```"), True),
        (completion("", reasoning_content='{\n  "relevant": true\n}'), True),
        (completion(None, reasoning=YES), True),
        (completion('{"relevant": false}', reasoning_content=YES), False),
        (completion([{"type": "thinking"}, {"type": "text", "text": YES}]), True),
        (completion(YES + " \n" * 99, "length"), True),
        (completion('{"relevant": true\n\n\n', "length"), True),
        (completion('{"relevant": false, "why": "It is ab', "length"), False),
        (completion('{"relevant": tr', "length"), "cut_off"),
        (completion("", "length", reasoning_content=f"Perhaps\n{YES}\nBut wait"), "cut_off"),
        (completion(f"<think>Perhaps\n{YES}\nBut wait", "length"), "cut_off"),
        (completion(f"The text says {YES}"), "malformed"),
        (completion(f'{YES} {{"relevant": false}}'), "malformed"),
        (completion("true"), "malformed"),
    ],
)
def test_an_answer_counts_wherever_it_is_beyond_doubt(reply, expected):
    answer = read_completion(reply[1], {})
    assert (answer.failure or answer.relevant) == expected


def test_the_score_is_true_against_false_where_the_answer_stands():
    def token(**chances):
        listed = [{"token": word, "logprob": math.log(p)} for word, p in chances.items()]
        return [listed[0] | {"top_logprobs": listed}, {"token": "}", "logprob": 0.0}]

    assert answer_probability(token(true=0.5, TRUE=0.1, false=0.2)) == pytest.approx(0.75)
    assert answer_probability(token(false=0.9, null=0.09)) == pytest.approx(0.01 / 0.91)
    assert math.isnan(answer_probability(token(maybe=0.9)))
    opening = [{"token": word, "logprob": 0.0} for word in ('{"', "relev", "ant", '":')]
    sentence = token(That=1) + token(false=0.99)
    assert answer_probability(opening + token(true=0.8, false=0.2) + sentence) == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("reply", "waits"),
    [
        (error(429), [5, 10, 20, 40]),
        (error(429, headers={"retry-after": "7"}), [7] * 4),
        (
            gemini_error(429, "Check your billing.", "RESOURCE_EXHAUSTED", retryDelay="34s"),
            [35] * 4,
        ),
        (error(429, headers={"retry-after": "86400"}), []),
        (error(529, "Overloaded"), [1, 2, 4, 8]),
    ],
)
def test_a_rate_limit_gets_more_than_its_minute(server, reply, waits):
    server.fault, waited = lambda text, body: reply, []
    with closing(Connection(server.url, "", 60, 4, waited.append)) as connection:
        request = {"messages": Prompt("", [], 512).messages("")}
        connection.post(f"{server.url}/chat/completions", request)
    assert list(filter(None, waited)) == waits
    assert len(server.requests) == len(waits) + 1


def test_azures_address_works_as_its_portal_gives_it(server, monkeypatch):
    monkeypatch.setenv("AZURE_KEY", "secret")
    path = "/openai/deployments/m/chat/completions?api-version=2025-01-01-preview"
    url = server.url.removesuffix("/v1") + path
    assert read(server, TEXTS[:1], url, key_variable="AZURE_KEY")[0].relevant
    assert (server.paths, server.requests[0][0]["api-key"]) == ([path], "secret")
    with pytest.raises(InputError, match="no query but"):
        ds.LanguageModel("m", f"{url}&api-key=secret")


FIGURES = "A flood. " + "1234567890 " * 600  # within three bytes a token, and yet too long


@pytest.mark.parametrize("n_kept", [4096, 4095, 2050], ids=["0.24", "less one", "half"])
def test_no_answer_to_a_silently_cut_prompt_is_accepted(server, n_kept):
    def cutting(text, body):
        if n_tokens(body) > 4096:
            return completion('{"relevant": false}', usage={"prompt_tokens": n_kept})

    server.fault = cutting
    assert read(server, [FIGURES])[0].relevant is True


def test_a_prompt_that_never_fits_gets_no_answer(server):
    server.fault = lambda text, body: completion(YES, usage={"prompt_tokens": 1024})
    prompt = Prompt("Floods. " * 1100, [], 4096)
    (answer,) = ds.LanguageModel("m", server.url).read(prompt, ["A vote."])
    assert (answer.relevant, answer.failure) == (None, "too_long")


def test_a_round_number_of_tokens_by_chance_is_tested_once(server):
    n_digits = 1024 - n_tokens({"messages": Prompt("Floods.", [], 4096).messages("flood ")})
    answers = read(server, [f"flood {digit * n_digits}" for digit in "123"], concurrency=1)
    assert [answer.relevant for answer in answers] == [True] * 3
    assert [answer.usage.n_calls for answer in answers] == [2, 1, 1]


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "exceeds the available context size", type="exceed_context_size_error"),
        error(400, "This model's maximum context length is 4096 tokens."),
        error(400, "prompt is too long: 6100 tokens > 4096 maximum"),
    ],
    ids=["llama.cpp", "vLLM", "Anthropic"],
)
def test_a_part_that_is_too_long_is_halved_and_none_of_it_is_lost(server, reply):
    text, accepted = FIGURES.replace("flood", "vote"), []
    server.fault = lambda part, body: reply if n_tokens(body) > 2000 else accepted.append(part)
    (answer,) = read(server, [text])
    assert (answer.relevant, answer.usage.n_calls, "".join(accepted)) == (False, 4, text)


def test_ollama_is_told_the_context_and_not_to_cut(server):
    def own_protocol(text, body):
        if n_tokens(body) > body["options"]["num_ctx"]:
            return 400, {"error": "the prompt is longer than the context length"}, {}
        choice = by_word(text, body)[1]["choices"][0]
        reply = {"message": choice["message"], "logprobs": choice["logprobs"]["content"]}
        return 200, reply | {"prompt_eval_count": n_tokens(body), "eval_count": 6}, {}

    server.ollama, server.fault = "0.32.1", own_protocol
    options = {"reasoning_effort": "none", "seed": 3}
    (answer,) = read(server, [FIGURES], context=5000, max_tokens=100, options=options)
    assert (answer.relevant, answer.score) == (True, pytest.approx(0.9))
    assert server.paths == ["/api/chat"] * 2
    body = server.requests[-1][1]
    assert body["options"] == {"num_ctx": 5100, "num_predict": 100, "temperature": 0, "seed": 3}
    assert (body["truncate"], body["shift"], body["think"]) == (False, False, False)
    assert json.dumps(body["format"]).count("relevant") == 2

    server.ollama, server.fault = "0.11.4", lambda text, body: None  # it would ignore all that
    read(server, TEXTS[:1])
    assert server.paths[-1] == "/v1/chat/completions"
