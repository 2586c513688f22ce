// Any service of the contract as typed methods, over REST with `fetch`. The routes come from the protos.

import {
  create,
  type DescMessage,
  type DescMethod,
  type DescService,
  fromJsonString,
  getOption,
  type JsonObject,
  type MessageInitShape,
  type MessageShape,
  toJson,
} from "@bufbuild/protobuf";
import { http } from "./generated/google/api/annotations_pb.js";

/** Where to call and as whom. Both are read at each call, so they can be changed. */
export interface Connection {
  /** Such as `http://127.0.0.1:8080`. */
  server: string;
  token?: string;
}

export interface CallOptions {
  /** Ends the call or the stream. `AbortSignal.timeout(5000)` is a time limit. */
  signal?: AbortSignal;
}

type Method<M> = M extends { input: infer I extends DescMessage; output: infer O extends DescMessage }
  ? (
      request?: MessageInitShape<I>,
      options?: CallOptions,
    ) => M extends { methodKind: "unary" } ? Promise<MessageShape<O>> : AsyncIterable<MessageShape<O>>
  : never;

/** The methods of a service, but for two-way streams, which need gRPC. */
export type Client<S extends DescService> = {
  [K in keyof S["method"] as S["method"][K] extends { methodKind: "bidi_streaming" } ? never : K]: Method<
    S["method"][K]
  >;
};

/** The server's answer to a call that failed. When no answer comes, the error is that of `fetch`. */
export class HeartsError extends Error {
  override readonly name = "HeartsError";

  constructor(
    message: string,
    /** The HTTP status. */
    readonly code: number,
    /** An ErrorReason without its prefix, such as `MUST_FOLLOW_SUIT`. Empty when a proxy answered. */
    readonly reason: string,
  ) {
    super(message);
  }
}

export function createClient<S extends DescService>(service: S, connection: Connection): Client<S> {
  const methods = service.methods
    .filter((method) => method.methodKind !== "bidi_streaming")
    .map((method) => {
      const call = method.methodKind === "unary" ? unary : stream;
      return [
        method.localName,
        (request = {}, options: CallOptions = {}) => call(connection, method, request, options),
      ];
    });
  return Object.fromEntries(methods);
}

const TOLERANT = { ignoreUnknownFields: true };

async function unary(connection: Connection, method: DescMethod, request: object, options: CallOptions) {
  const response = await send(connection, method, request, options);
  return fromJsonString(method.output, await response.text(), TOLERANT);
}

async function* stream(connection: Connection, method: DescMethod, request: object, options: CallOptions) {
  const { body } = await send(connection, method, request, options);
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let [unfinished, event] = ["", ""];
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = (unfinished + chunk.value).split("\n");
      unfinished = lines.pop() ?? "";
      for (const line of lines) {
        if (line.startsWith("event:")) event = line.slice(6).trim();
        else if (line === "") event = "";
        else if (line.startsWith("data:") && event === "error") throw failure(line.slice(5), 500);
        else if (line.startsWith("data:") && !event) yield fromJsonString(method.output, line.slice(5), TOLERANT);
      }
    }
  } finally {
    await reader.cancel().catch(() => {});
  }
}

async function send({ server, token }: Connection, method: DescMethod, request: object, { signal }: CallOptions) {
  const { pattern, body } = getOption(method, http);
  const fields = toJson(method.input, create(method.input, { ...request })) as JsonObject;
  const path = String(pattern.value).replace(/\{(\w+)\}/g, (_, name) => {
    const key = method.input.fields.find((field) => field.name === name)?.jsonName ?? name;
    const value = fields[key];
    if (value === undefined) throw new TypeError(`${method.name} needs ${key}.`);
    delete fields[key];
    return encodeURIComponent(String(value));
  });
  const query = new URLSearchParams(Object.entries(body ? {} : fields).map(([key, value]) => [key, String(value)]));
  const response = await fetch(`${server.replace(/\/$/, "")}${path}${String(query) && `?${query}`}`, {
    method: pattern.case?.toUpperCase(),
    headers: {
      ...(token && { Authorization: `Bearer ${token}` }),
      ...(body && { "Content-Type": "application/json" }),
    },
    body: body ? JSON.stringify(fields) : undefined,
    signal,
  });
  if (!response.ok) throw failure(await response.text(), response.status);
  return response;
}

function failure(text: string, status: number): HeartsError {
  try {
    const { message, code, details } = JSON.parse(text).error;
    return new HeartsError(message, code, details[0].reason);
  } catch {
    return new HeartsError(`HTTP ${status}`, status, "");
  }
}
