import { type DataCallback, type Disposable, Message, StreamMessageReader } from 'vscode-jsonrpc/node';

const MAX_TRACKED_IDS = 1000;

/** Drops a duplicate response. The library queues responses by id, so a duplicate could replace the first one. */
export class FirstResponseReader extends StreamMessageReader {
  override listen(callback: DataCallback): Disposable {
    // The library's timer for a partial message restarts indefinitely after the server has exited.
    this.partialMessageTimeout = 0;
    const respondedIds = new Set<unknown>();
    return super.listen((message) => {
      if (Message.isResponse(message)) {
        if (respondedIds.has(message.id)) return;
        if (respondedIds.add(message.id).size > MAX_TRACKED_IDS)
          respondedIds.delete(respondedIds.values().next().value);
      }
      callback(message);
    });
  }
}
