import { parseReply } from "./json";

const POLL_MS = 2000;
const LONGEST_PAUSE_MS = 10_000;

interface Feed<Frame> {
  /** Asked at each connection, so that it can name where to resume. */
  path: () => string;
  onFrame: (frame: Frame) => void;
  /** Called now and then for as long as the socket is not open. */
  poll: () => Promise<unknown>;
}

/** Keeps a websocket open, and polls while it is not. Returns the function that stops both. */
export function follow<Frame>({ path, onFrame, poll }: Feed<Frame>): () => void {
  let socket: WebSocket;
  let reconnection: number | undefined;
  let pause = 250;
  let isPolling = false;

  function connect() {
    socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${path()}`);
    socket.onmessage = (message: MessageEvent<string>) => {
      pause = 250;
      onFrame(parseReply(message.data) as Frame);
    };
    socket.onclose = () => {
      reconnection = window.setTimeout(connect, pause);
      pause = Math.min(pause * 2, LONGEST_PAUSE_MS);
    };
  }

  const polling = window.setInterval(async () => {
    if (isPolling || socket.readyState === WebSocket.OPEN) return;
    isPolling = true;
    await poll().catch(() => undefined); // the next tick tries again
    isPolling = false;
  }, POLL_MS);

  connect();
  return () => {
    window.clearInterval(polling);
    window.clearTimeout(reconnection);
    socket.onclose = socket.onmessage = null;
    socket.close();
  };
}
