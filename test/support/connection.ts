// The core's protocol client outside the editor, where vscode-languageclient cannot load.
import { StreamMessageWriter, createMessageConnection, Message } from 'vscode-jsonrpc/node';
import type { CreateProtocolClient } from '../../src/servers/protocolClient';
import { FirstResponseReader } from '../../src/servers/reader';

export const connect: CreateProtocolClient = ({
  input,
  output,
  initialize,
  requests,
  notifications,
  onProtocolError,
}) => {
  const connection = createMessageConnection(
    new FirstResponseReader(input),
    new StreamMessageWriter(output),
    undefined,
    {
      messageStrategy: {
        handleMessage: (message, next) =>
          Message.isNotification(message) ? notifications[message.method]?.(message.params) : next(message),
      },
    },
  );
  for (const [method, handler] of Object.entries(requests)) connection.onRequest(method, handler);
  connection.onError(([error]) => onProtocolError(error));
  connection.listen();
  return {
    async start() {
      const result = await connection.sendRequest('initialize', initialize);
      await connection.sendNotification('initialized', {});
      return result;
    },
    request: async (method, params, token) =>
      params ? connection.sendRequest(method, params, token) : connection.sendRequest(method),
    notify: async (method, params) =>
      params ? connection.sendNotification(method, params) : connection.sendNotification(method),
    dispose: () => connection.dispose(),
  };
};
