"""Drives Debian's Firefox by Marionette, its own protocol. Playwright needs a newer or a patched one."""

import contextlib
import json
import socket
import subprocess
import time

PATIENCE = 120  # seconds; other suites share the cores
ENTER, ESCAPE = "\ue007", "\ue00c"
# Port 0 has Firefox pick one, and write it to a file. The page is a file too, so it needs no network.
_PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.captive-portal-service.enabled": False}


def eventually(ask):
    deadline = time.monotonic() + PATIENCE
    while not (answer := ask()):
        assert time.monotonic() < deadline, "Firefox did not get there"
        time.sleep(0.05)
    return answer


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._read()  # the greeting
        self.send("WebDriver:NewSession")

    def _read(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 0, command, parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        __, __, error, result = self._read()
        assert error is None, error
        return result["value"] if isinstance(result, dict) and "value" in result else result

    def evaluate(self, expression):
        return self.send("WebDriver:ExecuteScript", script=f"return {expression}", args=[])

    def wait_for(self, expression):
        eventually(lambda: self.evaluate(expression))

    def _element(self, selector):
        (reference,) = self.send("WebDriver:FindElement", using="css selector", value=selector).values()
        return reference

    def click(self, selector):
        self.send("WebDriver:ElementClick", id=self._element(selector))

    def type(self, selector, text):
        self.send("WebDriver:ElementSendKeys", id=self._element(selector), text=text)

    def complaints_about(self, address):
        """The console's errors and warnings, those of the security policy among them."""
        self.send("Marionette:SetContext", value="chrome")
        messages = self.evaluate("Services.console.getMessageArray().map(String)")
        self.send("Marionette:SetContext", value="content")
        return [message for message in messages if address in message]


@contextlib.contextmanager
def firefox(program, profile):
    profile.mkdir()
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in _PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--remote-allow-system-access", "--profile", profile]
    with subprocess.Popen(command, env={"HOME": str(profile)}, stdout=subprocess.DEVNULL) as process:
        try:
            file = profile / "MarionetteActivePort"
            port = eventually(lambda: process.poll() is not None or (file.exists() and file.read_text()))
            assert process.returncode is None, "Firefox did not start"
            with socket.create_connection(("127.0.0.1", int(port)), PATIENCE) as link, link.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.kill()
