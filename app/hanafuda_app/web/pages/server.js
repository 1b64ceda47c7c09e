// The server, and what this browser remembers.

import { $, pause, showPage } from "./dom.js";

export async function request(path, options = {}) {
  const answer = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (answer.ok) return answer;
  throw new Error((await answer.json().catch(() => ({}))).message ?? `The server answered ${answer.status}.`);
}

export const get = async (path) => (await request(path)).json();
export const post = async (path, body) => (await request(path, { method: "POST", body: JSON.stringify(body) })).json();

// A server's first start compiles the games, which takes a while.
for (let status; (status = await get("status")).preparing; await pause(500)) {
  $("#preparing p").textContent = `Preparing ${status.preparing}, game ${status.done + 1} of ${status.games}…`;
  showPage("preparing");
}

export const offer = await get("offer");

const unsaved = new Map(); // a browser may refuse to store anything

export function recall(key, otherwise) {
  try {
    return JSON.parse(localStorage.getItem(`hanafuda.${key}`)) ?? unsaved.get(key) ?? otherwise;
  } catch {
    return unsaved.get(key) ?? otherwise;
  }
}

export function remember(key, value) {
  try {
    localStorage.setItem(`hanafuda.${key}`, JSON.stringify(value));
  } catch {
    unsaved.set(key, value);
  }
}

export function rememberSeat(table, changes) {
  const { [table]: seat, ...others } = recall("seats", {});
  remember("seats", changes ? { ...others, [table]: { ...seat, ...changes } } : others);
}

export function describe({ game, rules, players, rounds }) {
  return `${offer.games[game].title}, ${rules}, ${players} players, ${rounds} round${rounds === 1 ? "" : "s"}`;
}

export const agentName = (name) => name.replace(/^checkpoint:/, "");

// A seat's socket, which connects again until it is closed from here or for good.
export class Line {
  constructor(table, token, onMessage, onDrop) {
    Object.assign(this, { table, token, onMessage, onDrop, wait: 250 });
    this.connect();
  }

  connect() {
    const address = `${location.origin.replace("http", "ws")}/api/tables/${encodeURIComponent(this.table)}/socket`;
    this.socket = new WebSocket(address);
    this.socket.onopen = () => this.send({ type: "sit", token: this.token });
    this.socket.onmessage = (event) => {
      this.wait = 250;
      this.onMessage(JSON.parse(event.data));
    };
    this.socket.onclose = (event) => {
      if (event.code === 4000) return;
      this.onDrop();
      this.timer = setTimeout(() => this.connect(), this.wait);
      this.wait = Math.min(2 * this.wait, 3000);
    };
  }

  send(message) {
    const isOpen = this.socket.readyState === WebSocket.OPEN;
    if (isOpen) this.socket.send(JSON.stringify(message));
    return isOpen;
  }

  close() {
    clearTimeout(this.timer);
    this.socket.onclose = this.socket.onmessage = null;
    if (this.socket.readyState === WebSocket.CONNECTING) this.socket.onopen = () => this.socket.close();
    else this.socket.close();
  }
}
