import json

import pytest
from driver import PROGRAM, ids, write
from stand_ins import isolate, toolkit

VALUE = "a b'c\"d$HOME`e`\\f;é日${x}@y@%0A]\nsecond\\"


@pytest.fixture
def awkward(gpubuild):
    """Arguments under which the settings hold VALUE."""
    toolkit(isolate(gpubuild) / "usr/local/cuda", "12.4.131")
    profile = write(gpubuild.folder / "profile.json", json.dumps({"variables": {"AWKWARD": VALUE}}))
    return ["--profile", profile, "--arch", "8.6,9.0+PTX"]


@pytest.mark.parametrize("shell", ["/bin/sh", "/bin/bash", "/usr/bin/fish"])
def test_each_shell_gets_its_own_language_and_the_exact_values(gpubuild, awkward, shell):
    call = " ".join(map(str, [PROGRAM, "env", *awkward]))
    load = f"{call} | source" if "fish" in shell else f'eval "$({call})"'
    dump = gpubuild.shell(shell, "-c", f"{load}; /usr/bin/env -0", NVCC_APPEND_FLAGS="-ccbin=/gone").stdout
    seen = dict(entry.split("=", 1) for entry in dump.split("\0") if entry)
    expected = gpubuild.json("env", *awkward)["variables"]
    assert expected["AWKWARD"] == VALUE
    assert (expected["TORCH_CUDA_ARCH_LIST"], expected["CUDAARCHS"]) == ("8.6;9.0+PTX", "86-real;90")
    assert {name: seen[name] for name in expected} == expected
    assert "NVCC_APPEND_FLAGS" not in seen


def test_cmake_reads_the_exact_values(gpubuild, awkward):
    gpubuild("env", *awkward, "--shell", "cmake", "--output", "cuda.cmake")
    write(
        gpubuild.folder / "read.cmake",
        'include(./cuda.cmake)\nfile(WRITE out "$ENV{AWKWARD}|${CMAKE_CUDA_ARCHITECTURES}")',
    )
    gpubuild.shell("/usr/bin/cmake", "-P", "read.cmake")
    assert (gpubuild.folder / "out").read_text() == VALUE + "|86-real;90"


def test_setup_appends_to_githubs_files(gpubuild, awkward):
    variables, path = write(gpubuild.folder / "env", "EARLIER=1\n"), write(gpubuild.folder / "path", "")
    document = gpubuild.json("setup", "--no-smoke", *awkward, GITHUB_ENV=variables, GITHUB_PATH=path)
    assert [step["status"] for step in document["steps"]] == ["passed", "passed", "skipped", "skipped"]
    text = variables.read_text()
    assert text.startswith("EARLIER=1\nCUDA_HOME=")
    assert "\nPATH=" not in text
    delimiter, _, rest = text.partition("AWKWARD<<")[2].partition("\n")
    assert rest == f"{VALUE}\n{delimiter}\n"
    assert path.read_text() == f"{gpubuild.folder}/system/usr/local/cuda/bin\n"


def test_setup_sets_azures_variables(gpubuild, awkward):
    lines = gpubuild("setup", "--no-smoke", *awkward, TF_BUILD="True").stdout.splitlines()
    assert (
        "##vso[task.setvariable variable=AWKWARD]" + VALUE.replace("%", "%AZP25").replace("\n", "%0A")
        in lines
    )
    assert f"##vso[task.prependpath]{gpubuild.folder}/system/usr/local/cuda/bin" in lines


def test_run_passes_arguments_and_the_exit_code_through(gpubuild, awkward):
    result = gpubuild(
        "run",
        *awkward,
        "--",
        "/bin/sh",
        "-c",
        'printf "%s|" "$AWKWARD" "$@"; exit 42',
        "sh",
        "--json",
        "",
        code=42,
    )
    assert result.stdout == f"{VALUE}|--json||"


def test_without_a_toolchain_nothing_reaches_the_shell(gpubuild):
    isolate(gpubuild)
    result = gpubuild("env", code=1)
    assert result.stdout == ""
    assert "no CUDA toolkit was found" in result.stderr
    assert ids(gpubuild.json("env", code=1)) == ["cuda-toolkit-not-found"]


def test_a_working_variable_keeps_its_spelling(gpubuild):
    system = isolate(gpubuild)
    (gpubuild.folder / "current").symlink_to(toolkit(system / "usr/local/cuda-12.4", "12.4.131"))
    toolkit(system / "usr/local/cuda-13.0", "13.0.88")
    document = gpubuild.json("env", "--arch", "8.6", CUDA_HOME=gpubuild.folder / "current")
    assert document["variables"]["CUDA_HOME"] == str(gpubuild.folder / "current")
    assert document["findings"] == []


def test_a_mistake_in_a_profile_names_the_key(gpubuild):
    for text, complaint in [('{"cdua": "12"}', 'did you mean "cuda"'), ('{"variables": {"A;B": ""}}', "A;B")]:
        assert (
            complaint in gpubuild("env", "--profile", write(gpubuild.folder / "p.json", text), code=2).stderr
        )


@pytest.mark.parametrize("case", ["conda", "wheels", "clang"])
def test_applying_the_settings_twice_changes_nothing(gpubuild, installed, case):
    pins = {
        "conda": lambda: ["--cuda", installed("cuda-12.4"), "--host-compiler", "clang-14"],
        "wheels": lambda: ["--python", installed("torch")],
        "clang": lambda: ["--python", installed("torch"), "--host-compiler", "clang-14"],
    }[case]()
    first = gpubuild.json("env", *pins)["variables"]
    again = gpubuild.json("env", **first)
    assert again["variables"] == first
    assert ids(again, "warning") == []
