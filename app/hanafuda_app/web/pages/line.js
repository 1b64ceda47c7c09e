// A seat's socket, which notices when it is dead and connects again.

/** @import { Message, Request } from "./protocol.js" */

const PING_MS = 2000;
const SILENCE_MS = 6500; // a move may wait 5 s for the server's database, and pings wait behind it
const NO_RETRY = 4000;

export class Line {
  /** @type {WebSocket | null} */
  #socket = null;
  #timer = 0;
  #wait = 250;

  /**
   * @param {string} table
   * @param {string} token
   * @param {{message: (message: Message) => void, live: () => void, down: () => void}} on
   *   `live` comes after the server's whole greeting.
   */
  constructor(table, token, on) {
    this.address = `${location.origin.replace("http", "ws")}/api/tables/${encodeURIComponent(table)}/socket`;
    this.token = token;
    this.on = on;
    this.connect();
  }

  connect() {
    this.close();
    const socket = new WebSocket(this.address);
    let isGreeted = false;
    this.#socket = socket;
    this.#after(SILENCE_MS, () => this.#drop());
    socket.onopen = () => {
      this.send({ type: "sit", token: this.token });
      this.#ping();
    };
    socket.onmessage = ({ data }) => {
      /** @type {Message} */
      const message = JSON.parse(data);
      if (message.type === "closed") this.close();
      if (message.type !== "pong") return this.on.message(message);
      this.#wait = 250;
      this.#after(PING_MS, () => this.#ping());
      if (!isGreeted) this.on.live();
      isGreeted = true;
    };
    socket.onclose = ({ code }) => code === NO_RETRY || this.#drop();
  }

  /** @param {number} ms @param {() => void} job */
  #after(ms, job) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(job, ms);
  }

  #ping() {
    this.send({ type: "ping" });
    this.#after(SILENCE_MS, () => this.#drop());
  }

  #drop() {
    this.close();
    this.#after(this.#wait, () => this.connect());
    this.#wait = Math.min(2 * this.#wait, 3000);
    this.on.down();
  }

  /** @param {Request} request */
  send(request) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(request));
  }

  close() {
    const socket = this.#socket;
    clearTimeout(this.#timer);
    this.#socket = null;
    if (!socket) return;
    socket.onclose = socket.onmessage = null;
    socket.close();
  }
}
