"""The GitHub Action, run as the runner runs it, and what gpubuild writes for GitHub."""

import json
import shutil

import jsonschema
import pytest
import yaml
from driver import PROGRAM, ROOT, ids, script, write
from stand_ins import isolate, toolkit

OLD_SOURCE = "#include <cuda_runtime.h>\nvoid wait() { cudaThreadSynchronize(); }\n"
SCHEMA = json.loads((ROOT / "profiles/gpubuild.schema.json").read_text())


class Runner:
    """GitHub's runner as far as a composite action sees it: inputs, and the files that carry state onwards."""

    def __init__(self, gpubuild):
        self.gpubuild = gpubuild
        self.files = {
            name: gpubuild.folder / name for name in ("GITHUB_ENV", "GITHUB_PATH", "GITHUB_STEP_SUMMARY")
        }
        gpubuild.env |= {name: str(write(path, "")) for name, path in self.files.items()}
        gpubuild.env |= {"GITHUB_ACTIONS": "true", "RUNNER_OS": "Linux", "RUNNER_TEMP": str(gpubuild.folder)}

    def uses(self, inputs, code=0, repository="", ref=""):
        action = yaml.safe_load((ROOT / "action.yml").read_text())
        values = {name: entry.get("default", "") for name, entry in action["inputs"].items()}
        assert inputs.keys() <= values.keys()
        values |= inputs
        (step,) = action["runs"]["steps"]
        context = {f"inputs.{name}": value for name, value in values.items()}
        context |= {"github.action_repository": repository, "github.action_ref": ref}
        variables = {name: context[text.strip("${} ")] for name, text in step["env"].items()}
        command = ["/bin/bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        result = self.gpubuild.shell(*command, code=code, GITHUB_ACTION_PATH=ROOT, **variables)
        self.gpubuild.env |= dict(
            line.split("=", 1) for line in self.files["GITHUB_ENV"].read_text().splitlines()
        )
        for folder in self.files["GITHUB_PATH"].read_text().splitlines():
            self.gpubuild.env["PATH"] = f"{folder}:{self.gpubuild.env['PATH']}"
        return result


@pytest.fixture
def system(gpubuild):
    root = isolate(gpubuild)
    toolkit(root / "usr/local/cuda-13.0", "13.0.88")
    return root


@pytest.fixture
def runner(gpubuild, system):
    for program in (PROGRAM, "/bin/bash"):
        (system / "usr/bin" / str(program).rpartition("/")[2]).symlink_to(program)
    return Runner(gpubuild)


def test_the_action_prepares_the_later_steps(gpubuild, installed):
    isolate(gpubuild)
    gpubuild.env["PATH"] = f"{PROGRAM.parent}:/usr/bin:/bin"
    source = write(gpubuild.folder / "it's $(old)/wait.cu", OLD_SOURCE)
    runner = Runner(gpubuild)
    inputs = {
        "project": "it's $(old)",
        "python": str(installed("torch")),
        "cuda-arch": "8.6",
        "smoke": "False",
    }

    result = runner.uses(inputs | {"arch": "x64", "toolset": "14.38", "sdk": "10.0.22621.0"})

    gpubuild.shell(
        "/bin/sh", "-c", 'nvcc -c wait.cu && test "$TORCH_CUDA_ARCH_LIST" = 8.6', cwd=source.parent
    )
    assert "::warning title=gpubuild no-gpu::" in result.stderr
    assert (
        runner.files["GITHUB_STEP_SUMMARY"].read_text().startswith("### gpubuild setup: passed\n\n    detect")
    )


def test_the_action_passes_msvc_dev_cmds_inputs_on_windows(gpubuild, runner, system):
    (system / "usr/bin/gpubuild").unlink()
    script(system / "usr/bin/gpubuild", 'printf "%s\\n" "$@"')
    gpubuild.env["RUNNER_OS"] = "Windows"
    result = runner.uses({"arch": "amd64", "toolset": "14.38", "sdk": "10.0.22621.0", "require-gpu": "true"})
    assert result.stdout.split() == ["setup", "--msvc=14.38", "--sdk=10.0.22621.0", "--require-gpu"]


@pytest.mark.parametrize(
    ("inputs", "code", "said"),
    [
        ({"arch": "8.6"}, 2, "GPU architectures go in cuda-arch"),
        ({"smoke": "no"}, 2, "must be true or false"),
        (
            {"cuda": "11.8"},
            1,
            "::error title=gpubuild pin-not-met::--cuda 11.8 matches nothing that is installed%0A",
        ),
    ],
)
def test_the_action_fails_with_an_annotation(runner, inputs, code, said):
    result = runner.uses(inputs, code)
    assert said in result.stdout + result.stderr
    assert runner.files["GITHUB_ENV"].read_text() == ""


@pytest.mark.parametrize(
    ("ref", "released"), [("v0.1.0", True), ("HEAD~", True), ("HEAD", False), ("main", False)]
)
def test_the_action_takes_the_release_of_its_own_commit_and_otherwise_compiles(gpubuild, ref, released):
    origin = gpubuild.folder / "server/owner/gpubuild"
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    origin.mkdir(parents=True)
    commit = ["commit", "--allow-empty", "-m", "a"]
    for words in (["init"], commit, ["tag", "-m", "a", "v0.1.0"], commit):
        gpubuild.shell(*git, *words)
    if ref.startswith("HEAD"):
        ref = gpubuild.shell(*git, "rev-parse", ref).stdout.strip()
    # Stands in for pip, and installs a gpubuild that says where it came from.
    made = gpubuild.folder / "gpubuild/bin/gpubuild"
    script(made, f"cat {gpubuild.folder}/source")
    script(gpubuild.folder / "bin/python", f'for last; do :; done; echo "$last" > {gpubuild.folder}/source')
    gpubuild.env |= {
        "PATH": f"{gpubuild.folder}/bin:/usr/bin:/bin",
        "GITHUB_SERVER_URL": f"file://{gpubuild.folder}/server",
    }
    source = Runner(gpubuild).uses({}, repository="owner/gpubuild", ref=ref).stdout.splitlines()[-1]
    wheel = f"file://{origin}/releases/download/v0.1.0/gpubuild-0.1.0-py3-none-manylinux_2_28_x86_64.whl"
    assert source == (wheel if released else str(ROOT))


def test_pending_edits_become_annotations_and_sarif(gpubuild, runner):
    (gpubuild.folder / ".git").mkdir()
    write(gpubuild.folder / "ext/a b,c.cu", OLD_SOURCE)
    result = gpubuild("patch", "ext", "--check", "--sarif", "out.sarif", code=1)
    assert ",file=ext/a b%2Cc.cu,line=2::" in result.stderr
    document = json.loads((gpubuild.folder / "out.sarif").read_text())
    (run,) = document["runs"]
    (entry,) = run["results"]
    assert document["version"] == "2.1.0"
    assert run["tool"]["driver"]["rules"] == [{"id": entry["ruleId"]}]
    place = {"artifactLocation": {"uri": "ext/a%20b%2Cc.cu"}, "region": {"startLine": 2}}
    assert entry["locations"] == [{"physicalLocation": place}]


def test_a_strangers_text_is_never_a_runner_command(gpubuild, runner):
    profile = {"name": "x\n::add-mask::a ##[group]b ##vso[task.complete]\n```<img>", "cuda": "9"}
    write(gpubuild.folder / "p/gpubuild.json", json.dumps(profile))
    result = gpubuild("doctor", "p", code=1)
    lines = (result.stdout + result.stderr).splitlines()
    assert any("add-mask" in line for line in lines)
    assert all("title=gpubuild" in line for line in lines if line.strip().startswith("::"))
    assert not any("##[" in line or "##vso[" in line for line in lines)
    summary = runner.files["GITHUB_STEP_SUMMARY"].read_text().splitlines()[1:]
    assert all(line.startswith("    ") for line in summary if line)


def test_a_committed_profile_makes_the_choice(gpubuild, system):
    toolkit(system / "usr/local/cuda-12.4", "12.4.131")
    profile = {"$schema": "s.json", "cuda": "<13", "archs": ["8.6"], "variables": {"FORCE_CUDA": "1"}}
    jsonschema.validate(profile, SCHEMA)
    (gpubuild.folder / "p").mkdir()
    (gpubuild.folder / "p/GpuBuild.json").write_text(
        json.dumps(profile, indent=1), "utf-8-sig", newline="\r\n"
    )
    variables = gpubuild.json("env", "p")["variables"]
    assert variables["CUDA_HOME"].endswith("cuda-12.4")
    assert (variables["TORCH_CUDA_ARCH_LIST"], variables["FORCE_CUDA"]) == ("8.6", "1")
    write(gpubuild.folder / "q/gpubuild.json", '{"gcc": "<5"}')
    assert ids(gpubuild.json("env", "q", code=1)) == ["profile-not-met"]


@pytest.mark.parametrize(
    ("profile", "complaint"),
    [
        ({"arch": ["8.6"]}, 'unknown key "arch"; did you mean "archs"?'),
        ({"cuda": 12.4}, '"cuda" must be a version range'),
        ({"variables": {"LD_PRELOAD": "1"}}, "may not set the variable LD_PRELOAD"),
        ({"variables": {"FORCE_CUDA": "$(id)"}}, "may not set FORCE_CUDA to anything but"),
        (
            {"prerequisites": [{"name": "a", "variable": "TOKEN", "holds": "b"}]},
            'may not set "prerequisites"',
        ),
    ],
)
def test_gpubuild_and_the_schema_refuse_the_same_profiles(gpubuild, system, profile, complaint):
    path = write(gpubuild.folder / "p/gpubuild.json", json.dumps(profile))
    message = gpubuild("env", "p", code=2).stderr
    assert str(path) in message
    assert complaint in message
    assert not jsonschema.Draft202012Validator(SCHEMA).is_valid(profile)


def test_gpubuild_reads_every_key_of_the_schema(gpubuild, system):
    write(gpubuild.folder / "p/gpubuild.json", json.dumps(dict.fromkeys(SCHEMA["properties"])))
    gpubuild("env", "p")


def test_a_committed_profile_cannot_be_a_link_to_another_file(gpubuild, system):
    (gpubuild.folder / "p").mkdir()
    (gpubuild.folder / "p/gpubuild.json").symlink_to(write(gpubuild.folder / "private", '"secret'))
    assert "secret" not in gpubuild("env", "p", code=2).stderr


def test_the_workflows_and_the_documented_one_pass_actionlint(gpubuild, installed):
    repository = gpubuild.folder / "repository"
    shutil.copytree(ROOT / ".github", repository / ".github")
    (repository / ".git").mkdir()
    shutil.copy(ROOT / "action.yml", repository)
    example = (ROOT / "docs/ci.md").read_text().split("```yaml\n")[1].split("```")[0]
    write(repository / ".github/workflows/example.yml", example.replace("OWNER/gpubuild@COMMIT", "./"))
    gpubuild.shell(installed("actionlint") / "bin/actionlint", cwd=repository)
