// A model on loopback that plays back a script, in the streaming formats of the Gemini and OpenAI Responses APIs.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/** A tool call with arguments or with free text, or words that end the turn. */
export type Move = { name: string; args: object; namespace?: string } | { name: string; input: string } | string;

export async function startScriptedModel(script: readonly Move[]) {
  const requests: string[] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const isGemini = request.url!.includes(':streamGenerateContent');
    if (!isGemini && !request.url!.endsWith('/responses')) return void response.writeHead(404).end();
    const move = script[requests.length] ?? 'The script is over.';
    requests.push(body);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const events = isGemini ? geminiEvents(move) : responsesEvents(move, `call_${requests.length}`);
    response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** The body of each request, which holds the whole conversation so far. */
    requests,
    close: () => server.close().closeAllConnections(),
  };
}

function geminiEvents(move: Move): object[] {
  const part = typeof move === 'string' ? { text: move } : { functionCall: move };
  return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
}

function responsesEvents(move: Move, id: string): object[] {
  const item =
    typeof move === 'string'
      ? { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: move }] }
      : 'input' in move
        ? { type: 'custom_tool_call', call_id: id, ...move }
        : {
            type: 'function_call',
            call_id: id,
            name: move.name,
            namespace: move.namespace,
            arguments: JSON.stringify(move.args),
          };
  return [
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id } },
  ];
}
