"""rqbench as its users have it: in a new environment, read-only, and far from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.installed

ROOT = Path(__file__).parents[2]
EXPERIMENT = """
control_episodes = 0
[[train]]
name = "tiny"
games = ["riverraid"]
episodes = 1
runs = 2
evaluation_episodes = 1
"""
# Permissions do not bind root, unless it gives up the right to override them.
POWERLESS = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)


def wheel(folder):
    uv("build", "--wheel", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """Of a new repository, since the checkout may be shallow or have uncommitted changes."""
    repository = folder / "rqbench.git"
    subprocess.run(["git", "init", "--quiet", "--bare", repository], check=True)
    author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    git = "git", f"--git-dir={repository}", f"--work-tree={ROOT}", *author
    for command in ["add", "."], ["commit", "--quiet", "--no-gpg-sign", "--message=Test"]:
        subprocess.run([*git, *command], cwd=ROOT, check=True)
    return f"git+{repository.as_uri()}"


def chmod(mode, *folders):
    subprocess.run(["chmod", "-R", mode, *folders], check=True)


class User:
    """With an empty working directory, and no environment variables but HOME and PATH."""

    def __init__(self, environment, home, folder):
        self.environment, self.home, self.folder = environment, home, folder

    def run(self, program, *arguments):
        command = [*(POWERLESS if os.geteuid() == 0 else []), self.environment / "bin" / program]
        return subprocess.run(
            ["env", "-i", f"HOME={self.home}", f"PATH={os.defpath}", *command, *arguments],
            cwd=self.folder,
            capture_output=True,
            text=True,
        )

    def rqbench(self, command):
        done = self.run("rqbench", *command.split(), "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def can_write(self, folder):
        done = self.run("python", "-c", f"open({str(folder / 'probe')!r}, 'w')")
        return "PermissionError" not in done.stderr


@pytest.fixture(scope="module", params=["wheel", "git"])
def environment(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    source = {"wheel": wheel, "git": git_url}[request.param](folder)
    made = folder / "environment"
    uv("venv", "--python", sys.executable, made)
    uv("pip", "install", "--python", made, source)
    chmod("a-w", *packages(made))
    yield made
    chmod("u+w", *packages(made))


def packages(environment):
    return list(environment.glob("lib/*/site-packages/rq_*"))


@pytest.fixture
def user(environment, tmp_path):
    home = environment.with_name("home")  # shared, so that numba compiles once
    home.mkdir(exist_ok=True)
    return User(environment, home, tmp_path)


def test_the_package_is_the_installed_one_and_is_read_only(user):
    folders = packages(user.environment)
    assert sorted(each.name for each in folders) == ["rq_agent", "rq_baselines", "rq_benchmark"]
    for folder in folders:
        found = user.run("python", "-c", f"import {folder.name} as it; print(it.__path__[0])")
        assert folder.samefile(found.stdout.strip())
        assert not user.can_write(folder)
    assert user.can_write(user.folder)


def test_benchmark_writes_its_report_and_caches_compiled_code_at_home(user):
    (user.folder / "tiny.toml").write_text(EXPERIMENT)
    report = user.rqbench("benchmark --profile tiny.toml --workers 2")
    assert report["missing"] == {}
    assert "River Raid" in (user.folder / report["html"]).read_text("utf-8")
    assert list(user.home.rglob("*.nbi"))
    assert [path for each in packages(user.environment) for path in each.rglob("__pycache__")] == []


def test_validate_checks_a_users_own_file(user):
    shutil.copy(ROOT / "examples/my_relations.py", user.folder / "mine.py")
    report = user.rqbench("validate mine.py:MINE")
    assert report["valid"]
    assert "in_sights" in [row["relation"] for row in report["play"]]


@pytest.mark.parametrize("profile", ["quick", "ci", "full"])
def test_each_profile_can_be_planned(user, profile):
    assert user.rqbench(f"benchmark --profile {profile} --dry-run")["runs"] > 0
    assert list(user.folder.iterdir()) == []


def test_regress_says_in_one_line_that_it_needs_a_checkout(user):
    done = user.run("rqbench", "regress")
    (line,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "")
    assert "checkout" in line


@pytest.mark.parametrize("environment", ["wheel"], indirect=True)
def test_it_trains_with_no_writable_cache_at_all(environment, tmp_path):
    user = User(environment, tmp_path / "home", tmp_path)
    user.home.mkdir(mode=0o555)
    assert not user.can_write(user.home)
    user.rqbench("train --game riverraid --agent rq --episodes 1 --out run")
    assert (tmp_path / "run/policy.npz").exists()
