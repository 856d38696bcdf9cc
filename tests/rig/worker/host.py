"""One Miniflare process, and the line to it."""

import http.client
import json
import subprocess
import tempfile
import zipfile
from pathlib import Path

from tests.rig.node import node, node_environment, npm_file


class WorkerError(Exception):
    """Something failed inside the Worker. For Python's exceptions, `type` is the class's name and `text` its text."""

    def __init__(self, message, type=None, text=None):
        super().__init__(message)
        self.type, self.text = type, text


class Host:
    def __init__(self, bundle, config, consumer):
        npm_file("miniflare")
        self._folder = tempfile.TemporaryDirectory(prefix="miniflare-")
        archive, errors = Path(self._folder.name, "bundle.zip"), Path(self._folder.name, "stderr")
        with zipfile.ZipFile(archive, "w", strict_timestamps=False) as packed:
            for file in bundle.rglob("*"):
                packed.write(file, file.relative_to(bundle))
        consumer = {_camel_case(name): value for name, value in consumer.items()}
        options = json.dumps({"config": str(config), "archive": str(archive), "consumer": consumer})
        with errors.open("w") as stderr:
            self._process = subprocess.Popen(
                [node(), Path(__file__).with_name("miniflare.mjs"), options],
                cwd=self._folder.name,
                env=node_environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                text=True,
            )
        try:
            self.url = next((line.split()[1] for line in self._process.stdout if line.startswith("ready ")), None)
            assert self.url, f"Miniflare did not start:\n{errors.read_text()}"
            self.order("boot")
        except BaseException:
            self.close()
            raise

    def order(self, order, /, **arguments):
        connection = http.client.HTTPConnection(self.url.removeprefix("http://"))
        try:
            connection.request("POST", f"/__rig/{order}", json.dumps(arguments).encode())
            reply = connection.getresponse()
            body = reply.read()
        finally:
            connection.close()
        if reply.status != 200:
            raise WorkerError(body.decode())
        return json.loads(body)

    def close(self):
        self._process.communicate()
        self._folder.cleanup()


def _camel_case(name):
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)
