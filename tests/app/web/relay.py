"""A relay on loopback between a browser and the test's server, which can lose traffic without a word."""

import contextlib
import socket
import threading


class Relay:
    def __init__(self, url):
        self._port, self._listener = int(url.rpartition(":")[2]), socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.loses = set()  # requests, answers or both; a connection that has lost any stays dead that way
        self._sockets = [self._listener]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, far = self._listener.accept()[0], socket.create_connection(("127.0.0.1", self._port))
                self._sockets += near, far
                for way in (near, far, "requests"), (far, near, "answers"):
                    way[1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pass_on, args=way, daemon=True).start()

    def _pass_on(self, source, target, way):
        is_dead = False
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                if not (is_dead := is_dead or way in self.loses):
                    target.sendall(data)
            if not is_dead:
                target.shutdown(socket.SHUT_WR)

    def cut(self):
        """End every connection, so that both ends notice."""
        for one in self._sockets[1:]:
            with contextlib.suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.cut()
        self._listener.shutdown(socket.SHUT_RDWR)
        for one in self._sockets:
            one.close()
