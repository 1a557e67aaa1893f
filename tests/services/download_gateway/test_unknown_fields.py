"""What a request doesn't take is refused by name, on every route and at every depth."""

import json
import re
from uuid import uuid4

import httpx
import pytest

from download_gateway.app import create_app
from tests.support.console import page_routes, signed_in

DESCRIPTION = create_app().openapi()
SCHEMAS = DESCRIPTION["components"]["schemas"]
OPERATIONS = [
    (method.upper(), re.sub(r"\{\w+\}", str(uuid4()), path), operation)
    for path, methods in DESCRIPTION["paths"].items()
    for method, operation in methods.items()
    if not path.startswith("/v1/")  # these follow OpenAI's API
]
OUTSIDE = ("/mcp", "/api/v1/arr/s3-events")
LINE = {"amount": "42", "currency": "CNY", "date": "2026-03-02", "category": "taxi"}


def forms_of(operation):
    return operation.get("requestBody", {}).get("content", {})


def objects_in(schema, definitions):
    """Each object with named fields in a schema, and a way to put a value in its place."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    for option in schema.get("anyOf", []) + schema.get("oneOf", []):
        yield from objects_in(option, definitions)
    if "items" in schema:
        for found, place in objects_in(schema["items"], definitions):
            yield found, lambda value, place=place: [place(value)]
    if "properties" in schema:
        tags = {name: s["const"] for name, s in schema["properties"].items() if "const" in s}
        yield schema, lambda value: tags | value
        for name, inner in schema["properties"].items():
            for found, place in objects_in(inner, definitions):
                yield found, lambda value, name=name, place=place: tags | {name: place(value)}


def assert_refused(response, *words):
    assert response.status_code == 422, (response.request, response.text)
    assert all(word in response.text for word in words), (response.request, response.text)


@pytest.fixture(scope="module")
def api(stack):
    headers = {"X-API-Key": stack.user("admin").key}
    with httpx.Client(base_url=stack.url, headers=headers, timeout=60) as api:
        yield api


def test_the_refusal_names_the_parameter_and_those_that_are_taken(api):
    problem = api.get("/api/v1/arr/reservations?from=2026-03-01").json()

    assert (problem["status"], problem["code"]) == (422, "invalid_request")
    assert problem["detail"] == (
        "query.from: unknown; accepted are business_date, cursor, limit, number, outcome, "
        "property, version_no"
    )


def test_every_route_refuses_an_unknown_or_repeated_parameter(api):
    for method, path, operation in OPERATIONS:
        taken = [p for p in operation.get("parameters", ()) if p["in"] == "query"]
        response = api.request(method, f"{path}?colour=red")
        assert_refused(response, "query.colour: unknown", *(p["name"] for p in taken))
        for name in (p["name"] for p in taken if p["schema"].get("type") != "array"):
            assert_refused(api.request(method, f"{path}?{name}=1&{name}=2"), f"{name}: given twice")


def test_a_parameter_that_is_a_list_may_be_repeated(api):
    outcomes = ["sold", "zeroed"]
    response = api.get("/api/v1/arr/reservations", params={"number": "0", "outcome": outcomes})

    assert response.json()["items"] == []


def test_every_object_in_a_body_refuses_an_unknown_field_as_its_description_says(api):
    left_open, tried = set(), 0
    for method, path, operation in OPERATIONS:
        body = forms_of(operation).get("application/json")
        for schema, place in objects_in(body["schema"] if body else {}, SCHEMAS):
            if path in OUTSIDE:
                continue
            if schema.get("additionalProperties") is not False:
                left_open.add(schema["title"])
                continue
            response = api.request(method, path, json=place({"colour": "red"}))
            assert_refused(response, "colour: unknown", *schema["properties"])
            tried += 1

    assert left_open == {"RunContext"}
    assert tried > 60


def test_a_reply_is_described_as_one_that_may_gain_fields():
    targets = SCHEMAS["Campaign"]["properties"]["target"]

    assert [s.get("additionalProperties") for s, _ in objects_in(targets, SCHEMAS)] == [None] * 4


def test_every_route_without_a_body_refuses_one(api):
    for method, path, operation in OPERATIONS:
        if not forms_of(operation):
            assert_refused(api.request(method, path, json={"colour": 1}), "body.colour: unknown")

    assert_refused(api.post("/api/v1/inbox/read", content="id=1"), "takes no body")
    assert api.post("/api/v1/inbox/read", json={}).status_code == 200


def test_every_multipart_form_refuses_an_unknown_or_repeated_field(api):
    file = ("file", ("a.txt", b"a"))
    forms = [(m, path, forms_of(o).get("multipart/form-data")) for m, path, o in OPERATIONS]
    schemas = {(method, path): form["schema"] for method, path, form in forms if form}

    assert len(schemas) >= 3
    for (method, path), schema in schemas.items():
        response = api.request(method, path, files=[file], data={"colour": ""})
        assert_refused(response, "colour: unknown", *schema["properties"])
        assert schema["additionalProperties"] is False
        for name in schema["properties"]:
            response = api.request(method, path, files=[file], data={name: ["1", "2"]})
            assert_refused(response, f"{name}: given twice")


def test_a_value_is_not_taken_from_one_of_two_places(api):
    file, json_type = {"file": ("a.xml", b"a")}, {"Content-Type": "application/json"}
    both = api.post("/api/v1/arr/jobs?property=A", files=file, data={"property": "B"})
    twice = api.post("/api/v1/keys", content='{"name": "a", "name": "b"}', headers=json_type)
    spelt = api.post("/api/v1/artifacts", json={"fileName": "a", "file_name": "b", "html": "c"})

    assert_refused(both, "property: given twice")
    assert_refused(twice, "name: given twice")
    assert_refused(spelt, "file_name: given twice")


def test_the_context_of_a_message_takes_any_key(api):
    body = {"message": "hello", "context_json": {"colour": {"shade": "red"}}}

    assert api.post("/api/v1/ontology/parse", json=body).status_code == 200


def test_every_page_and_form_of_the_console_refuses_what_it_does_not_take(stack):
    with signed_in(stack.url, stack.user("admin")) as browser:
        for method, path in page_routes():
            url = re.sub(r"\{\w+\}", str(uuid4()), path)
            assert_refused(browser.request(method, f"{url}?colour=red"), "colour: unknown")
            if method == "POST":
                form = browser.post(url, files={"file": ("a", b"a")}, data={"colour": "red"})
                assert_refused(form, "colour: unknown")


def over_mcp(api, name, arguments):
    params = {"name": name, "arguments": arguments, "_meta": {"colour": "red"}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return api.post("/mcp", json=call, headers={"Accept": "application/json, text/event-stream"})


def test_every_tool_refuses_an_unknown_argument_as_its_schema_says(api):
    tools = [t for t in api.get("/api/v1/tools").json()["items"] if "__" not in t["name"]]

    assert len(tools) > 20
    for tool in tools:
        definitions = tool["input_schema"].get("$defs")
        for schema, place in objects_in(tool["input_schema"], definitions):
            response = api.post(f"/api/v1/tools/{tool['name']}/calls", json=place({"colour": 1}))
            assert_refused(response, "colour: unknown", *schema["properties"])
            assert schema["additionalProperties"] is False, tool["name"]


def test_a_misspelt_argument_is_refused_over_mcp_and_in_steps(stack, api):
    tool, arguments = "create_expense_claim_draft", {"lines": [LINE | {"merchent": "Didi"}]}

    def run(step):
        return api.post("/api/v1/orchestrator/run", json={"context_json": {"steps": [step]}})

    assert "lines.0.merchent: unknown" in over_mcp(api, tool, arguments).text
    assert "url: unknown; accepted are" in over_mcp(api, "fetch_oss_file", {"url": "a"}).text
    assert "lines.0.merchent: unknown" in run({"tool": tool, "arguments": arguments}).text
    assert_refused(run({"tool": tool, "args": arguments}), "steps.0.args: unknown")
    assert api.get("/api/v1/expense-claims").json()["items"] == []


def test_a_misspelt_field_in_a_file_of_cases_is_refused(stack, tmp_path):
    case = {"query": "hi", "agent": None, "history": [{"text": "a", "speaker": "user"}]}
    (file := tmp_path / "cases.jsonl").write_text(json.dumps(case))

    done = stack.run("lob", "evaluate", "OFFICE", file, check=False)

    assert "line 1: history.0.speaker: unknown; accepted are agent, role, text" in done.stderr
