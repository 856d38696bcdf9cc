import re
from types import SimpleNamespace

import httpx
import pytest

from pressline_cli.setup.blog import resource_name
from pressline_cli.setup.workflows import FALLBACK
from tests.live.blog import copies
from tests.platform.test_github_rest import described
from tests.rig.devto import DevTo
from tests.rig.github.rest_actions import actions
from tests.rig.github.rest_hooks import hooks, serve
from tests.rig.github.rest_rules import Ruleset, rulesets
from tests.rig.server import Reply

NAME = resource_name("author/blog")


@pytest.fixture
def blog(ready, github, cloud, site):
    """Deployed and well, with a site and DEV."""
    with DevTo(time_scale=0.001) as dev:
        ready.env |= {"PRESSLINE_DEV_URL": dev.url, "PRESSLINE_DEV_TOKEN": dev.token}
        ready.write({"pressline.yaml": ready.read("pressline.yaml") + "  dev: {type: devto}\n"})
        github.push(ready.files())
        ready.succeeds("deploy")
        github.push(ready.files())
        cloud.swept("worker")
        cloud.swept("actions")
        held = actions(github.repo)
        held.runs += ["failure", "success", "skipped"]
        parts = {"github": github, "repo": github.repo, "cloud": cloud, "account": cloud.account, "site": site}
        yield SimpleNamespace(author=ready, dev=dev, actions=held, **parts)


def change_hook(blog, config=(), **changes):
    [hook] = hooks(blog.repo)
    hook.update(changes, config=hook["config"] | dict(config))
    serve(blog.repo, hook)


def edit_workflow(blog, old, new):
    blog.github.push({FALLBACK: re.sub(old, new, blog.repo.read(FALLBACK))})


def fail_a_delivery(blog):
    blog.cloud.edge.fail("/github", 500)
    blog.github.push({"README.md": "Hi"})


def break_the_pushed_config(blog):
    blog.github.push({"pressline.yaml": "draft: drafts"})
    assert blog.author.run("deploy").exit_code == 1


def never_start_the_cron(blog):
    blog.cloud.ledger.execute("DELETE FROM mark WHERE name = 'seen:worker'")
    blog.cloud.script.crons_set_at = "2020-01-01T00:00:00.000000Z"


def close_a_gate(blog):
    columns = "gate (kind, scope, until, strikes, note)"
    blog.cloud.ledger.execute(f"INSERT INTO {columns} VALUES ('devto:dev', 'worker', 0, 1, 'DEV answered 401.')")


# Each is a way to break the blog, and what doctor must then say, with its cure.
FAULTS = {
    "an expired GitHub token": (lambda b: setattr(b.github, "token", "new"), "GITHUB_TOKEN has expired.*current token"),
    "a GitHub token without Issues": (lambda b: b.github.fail("/issues", 403), "not write Issues on author/blog.*Edit"),
    "a read-only GitHub token": (lambda b: setattr(b.repo, "access", "read"), "not write Contents on author/blog"),
    "a Cloudflare token without D1": (lambda b: b.account.withheld.add("D1"), "Account > D1 > Edit"),
    "a deleted database": (lambda b: b.account.databases.clear(), "has no D1 database.*deploy"),
    "an unmigrated ledger": (lambda b: b.cloud.empty_ledger(), "schema is out of date.*deploy"),
    "a newer ledger": (lambda b: b.cloud.age_this_release(), "schema is newer.*Install"),
    "a deleted Worker": (lambda b: b.account.scripts.clear(), f"no Worker {NAME}.*deploy"),
    "a Worker that crashes": (lambda b: b.cloud.edge.fail("/healthz", 500), "healthz answers 500.*logs"),
    "a Worker on another branch": (
        lambda b: b.cloud.script.bindings["PRESSLINE_BRANCH"].update(text="old"),
        "Worker's branch is old, not main.*deploy",
    ),
    "no consumer of dead letters": (
        lambda b: b.account.queues[f"{NAME}-dlq"]["consumers"].clear(),
        "not consume.*-dlq",
    ),
    "no cron trigger": (lambda b: b.cloud.script.crons.clear(), "no cron trigger.*deploy"),
    "a silent cron": (lambda b: b.cloud.swept("worker", ago=7200), "cron last ran 2 hours ago.*Paid plan"),
    "a cron that never started": (never_start_the_cron, "cron has never run.*Paid plan"),
    "no webhook": (lambda b: hooks(b.repo).clear(), "has no webhook.*deploy"),
    "a webhook that is off": (lambda b: change_hook(b, active=False), "webhook is switched off.*deploy"),
    "a webhook with another secret": (lambda b: change_hook(b, {"secret": "other"}), "not the Worker's.*deploy"),
    "a failed delivery": (fail_a_delivery, "deliveries failed.*500"),
    "a protected branch": (lambda b: b.repo.protected.add("main"), "is protected.*Set `branch` of blog"),
    "a ruleset": (lambda b: rulesets(b.repo).append(Ruleset("Reviews", "main")), "ruleset Reviews.*bypass"),
    "no workflow": (lambda b: b.github.push({FALLBACK: None}), "pressline.yml is not on main.*init"),
    "a disabled schedule": (
        lambda b: setattr(b.actions, "state", "disabled_inactivity"),
        "disabled the schedule.*Enable",
    ),
    "a failing fallback": (lambda b: b.actions.runs.append("failure"), "ended in failure.*actions/runs/4"),
    "a silent fallback": (lambda b: b.cloud.swept("actions", ago=3 * 86400), "reached the ledger 3 days ago"),
    "a workflow that leaves a secret out": (
        lambda b: edit_workflow(b, ".*PRESSLINE_DEV_TOKEN.*\n", ""),
        r"Add under `env`.*PRESSLINE_DEV_TOKEN: \$\{\{ secrets.PRESSLINE_DEV_TOKEN \}\}",
    ),
    "a workflow that watches another folder": (
        lambda b: edit_workflow(b, "drafts/", "old/"),
        r"write: paths: \[.drafts/",
    ),
    "a fallback of another release": (
        lambda b: b.actions.variables.update(PRESSLINE_SOURCE="git+https://git.example/p@" + "0" * 40),
        "but the Worker runs.*deploy",
    ),
    "an unpushed wheel": (
        lambda b: b.github.push({b.actions.variables["PRESSLINE_SOURCE"]: None}),
        "whl, which is not on",
    ),
    "a fallback on another ledger": (lambda b: b.actions.variables.update(PRESSLINE_D1_ID="other"), "D1_ID is other"),
    "a fallback with no token for D1": (lambda b: b.actions.secrets.pop("PRESSLINE_D1_TOKEN"), "lacks.*D1_TOKEN"),
    "a secret that Actions lacks": (
        lambda b: b.actions.secrets.pop("PRESSLINE_DEV_TOKEN"),
        "Actions lacks PRESSLINE_DEV_T",
    ),
    "a secret that the Worker lacks": (
        lambda b: b.cloud.script.bindings.pop("PRESSLINE_DEV_TOKEN"),
        "Worker lacks PRESSLINE_DEV_T",
    ),
    "a setting that a runner could not use": (
        lambda b: b.cloud.swept("actions", lacks={"devto:dev": "PRESSLINE_DEV_TOKEN is not set."}),
        "the fallback left out dev",
    ),
    "a login that fails in the Worker alone": (close_a_gate, "Worker cannot get through to dev: DEV answered 401"),
    "a revoked DEV key": (lambda b: setattr(b.dev, "token", "new"), "dev does not let these settings in.*401"),
    "addresses that the site does not serve": (
        lambda b: b.site.fail("/posts/", 404),
        "hello.md, answers 404.*permalinks",
    ),
    "a broken config on GitHub": (break_the_pushed_config, "pressline.yaml:1.*drafts"),
}


def failures(said):
    return [" ".join(found.split()) for found in re.findall(r"^FAIL.*\n(?: +.*\n)?", said, re.MULTILINE)]


@pytest.mark.parametrize("fault", FAULTS)
def test_doctor_names_a_misconfiguration_and_its_cure(blog, fault):
    seed, expected = FAULTS[fault]
    seed(blog)
    ledger = list(blog.cloud.ledger.iterdump())
    result = blog.author.run("doctor")
    assert result.exit_code == 1, result.output
    assert any(re.search(expected, failure) for failure in failures(result.output)), result.output
    assert list(blog.cloud.ledger.iterdump()) == ledger


def test_doctor_finds_nothing_in_a_sound_blog_and_publishes_nothing(blog):
    rulesets(blog.repo).extend([Ruleset("Ours", "main", bypass="always"), Ruleset("Tidy", "main", "deletion")])
    head, files = blog.repo.head(), blog.author.files()
    said = blog.author.succeeds("doctor")
    assert (blog.repo.head(), blog.author.files()) == (head, files)
    assert (blog.dev.articles, blog.repo.issues, blog.repo.statuses, blog.repo.dispatches) == ({}, [], [], [])
    assert "/posts/hello/ answers." in said
    assert "The runners' own were not tried." in said
    assert "Not checked" not in said
    assert "404 page" not in said


def test_doctor_finds_nothing_broken_straight_after_the_first_deploy(ready):
    ready.succeeds("deploy")
    assert re.search(r"^note +Sweeps +The Worker's cron has not run yet", ready.succeeds("doctor"), re.MULTILINE)


def test_doctor_notes_a_site_that_answers_at_any_address(blog):
    blog.site.route("GET", "/.*", lambda request: Reply(200, b"Home"))
    said = blog.author.succeeds("doctor")
    assert re.search(r"^note.*/posts/pressline-no-such-post/ answers too.*\n.*Add a 404 page", said, re.MULTILINE), said


@pytest.mark.parametrize("command", ["doctor", "deploy"])
def test_a_backlog_is_counted_and_not_read(blog, command, monkeypatch):
    def counting(statements, execute=blog.account._execute):
        results, failure = execute(statements)
        sizes.extend(len(result["results"]) for result in results or ())
        return results, failure

    sizes = []
    for statement in copies(200):
        blog.cloud.ledger.execute(statement)
    blog.cloud.ledger.execute("UPDATE job SET state = 'dead', due_at = NULL WHERE kind = 'devto:dev'")
    monkeypatch.setattr(blog.account, "_execute", counting)
    assert re.search("Dead jobs: 201|201 jobs for the Worker .201 dead", blog.author.succeeds(command))
    assert max(sizes) < 20


def test_doctor_says_what_it_could_not_check(blog):
    assert "dev was not tried, since here PRESSLINE_DEV_TOKEN" in blog.author.succeeds(
        "doctor", PRESSLINE_DEV_TOKEN=None
    )
    said = blog.author.run("doctor", CLOUDFLARE_API_TOKEN="wrong-token").output
    assert len(failures(said)) == 1
    assert re.search("Webhook +Not checked, as Cloudflare did not pass", said)


def test_the_stand_in_answers_set_up_as_github_describes(blog):
    rulesets(blog.repo).append(Ruleset("Reviews", "main"))
    names = {"hook_id": 1, "workflow_id": "pressline.yml", "branch": "main", "ruleset_id": 1}
    routes = """/hooks /hooks/{hook_id}/deliveries /actions/secrets /actions/secrets/public-key /actions/variables
    /actions/workflows/{workflow_id} /actions/workflows/{workflow_id}/runs /branches/{branch} /rules/branches/{branch}
    /rulesets/{ruleset_id}"""
    headers = {"Authorization": f"Bearer {blog.github.token}"}
    with httpx.Client(base_url=f"{blog.github.url}/repos/author/blog", headers=headers) as api:
        for route in routes.split():
            reply = api.get(route.format(**names))
            assert (reply.status_code, bool(described(reply, route))) == (200, True)
