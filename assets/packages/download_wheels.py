"""Downloads packages, and what it takes to build them, without running any of them.

`pip download` runs a source package's setup.py, so it is used for wheels alone. For the rest, pip's own finder and
session are called, which heed the user's indexes, credentials and certificates.
"""

import email
import glob
import hashlib
import json
import os
import re
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor

# An interpreter with no pip installed mostly has its wheel.
for _folder in (os.path.join(sysconfig.get_path("stdlib"), "ensurepip", "_bundled"), "/usr/share/python-wheels"):
    sys.path += glob.glob(os.path.join(_folder, "pip-*.whl"))
try:
    import pip
except ImportError:
    sys.exit(f"{sys.executable} has no pip. Install it, as with `apt-get install python3-pip`.")

from pip._internal.commands import create_command
from pip._vendor.packaging.requirements import Requirement
from pip._vendor.packaging.utils import canonicalize_name


def main(order):
    folder, requirements = order["folder"], order["requirements"]
    logins = json.loads(os.environ.pop("SPECPROOF_LOGINS"))
    flags = ["--prefer-binary"] + [f"--extra-index-url={logins.get(url.rstrip('/'), url)}" for url in order.get("indexes", [])]
    command = create_command("download")
    options, _ = command.parse_args(flags)
    with command.main_context():
        session = command.get_default_session(options)
        index = Index(command._build_package_finder(options, session), session, folder)
        if order.get("isComplete"):
            index.download(requirements, follow=False, hashes=set(order["hashes"]))
        elif requirements and not resolves_to_wheels(requirements, flags, folder):
            index.download(requirements)
        try:
            index.download(order["tools"])
        except SystemExit as failure:
            print(f"The project itself cannot be built: {failure}")


def resolves_to_wheels(requirements, flags, folder):
    start = "import runpy, sys; sys.path.append(sys.argv.pop(1)); runpy.run_module('pip', run_name='__main__')"
    home = os.path.dirname(os.path.dirname(pip.__file__))
    words = [sys.executable, "-I", "-c", start, home, "download", "--only-binary=:all:", "--dest", folder]
    return subprocess.run(words + flags + requirements, capture_output=True).returncode == 0


class Index:
    def __init__(self, finder, session, folder):
        self.finder, self.session, self.folder = finder, session, folder
        self.seen = set()
        self.specifiers = {}

    def download(self, lines, follow=True, hashes=None):
        """With `follow`, their dependencies too: the best of each for each range that is asked for, and for all at once."""
        pending = applicable(lines, ())
        while pending:
            fresh = {str(one): one for one in pending if (str(one), follow) not in self.seen}
            self.seen.update((text, follow) for text in fresh)
            with ThreadPoolExecutor(8) as pool:
                files = list(pool.map(lambda one: self.fetch(one.name, one.specifier, hashes), fresh.values()))
            pending = []
            for one, file in zip(fresh.values(), files):
                if file is None:
                    sys.exit(f"No matching distribution found for {one}")
                if not file.endswith(".whl"):
                    self.download(build_requirements(file))
                if follow:
                    name = canonicalize_name(one.name)
                    both = self.specifiers[name] = self.specifiers.get(name, one.specifier) & one.specifier
                    common = self.fetch(name, both, None) if both != one.specifier else None
                    for each in {file, common or file}:
                        pending += applicable(dependencies(each), one.extras)

    def fetch(self, name, specifier, hashes):
        link = getattr(self.finder.find_best_candidate(name, specifier).best_candidate, "link", None)
        if link is None:
            return None
        file = os.path.join(self.folder, os.path.basename(link.filename))
        if os.path.exists(file):
            return file
        response = self.session.get(link.url_without_fragment, headers={"Accept-Encoding": "identity"})
        response.raise_for_status()
        if hashes and hashlib.sha256(response.content).hexdigest() not in hashes:
            sys.exit(f"{link.filename} does not have a hash that the lockfile lists.")
        with tempfile.NamedTemporaryFile(dir=self.folder, suffix=".part", delete=False) as part:
            part.write(response.content)
        os.replace(part.name, file)
        return file


def applicable(lines, extras):
    """Those that hold for this interpreter. One that is given by URL is not the index's to serve."""
    parsed = [Requirement(line) for line in lines]
    holds = lambda one: not one.marker or any(one.marker.evaluate({"extra": extra}) for extra in ["", *extras])
    return [one for one in parsed if holds(one) and not one.url]


def read_member(file, pattern):
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            found = [archive.read(name) for name in archive.namelist() if re.fullmatch(pattern, name)]
    else:
        with tarfile.open(file) as archive:
            members = [one for one in archive if one.isfile() and re.fullmatch(pattern, one.name)]
            found = [archive.extractfile(one).read() for one in members]
    return found[0].decode(errors="replace") if found else ""


def dependencies(file):
    metadata = email.message_from_string(read_member(file, r"[^/]+\.dist-info/METADATA|[^/]+/PKG-INFO"))
    declared = metadata.get_all("Requires-Dist")
    if declared or file.endswith(".whl"):
        return declared or []
    listed = read_member(file, r"[^/]+/(src/)?[^/]+\.egg-info/requires\.txt")
    return [line for line in re.split(r"(?m)^\[", listed)[0].splitlines() if line.strip()]


def build_requirements(file):
    try:
        import tomllib
    except ImportError:
        from pip._vendor import tomli as tomllib
    system = tomllib.loads(read_member(file, r"[^/]+/pyproject\.toml")).get("build-system", {})
    return system.get("requires", ["setuptools"]) + ["wheel"]


with open(sys.argv[1]) as _file:
    main(json.load(_file))
