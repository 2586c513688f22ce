// A Hearts bot over REST. Its strategy is in choose.ts.

import { env, exit } from "node:process";
import { parseArgs } from "node:util";
import { play } from "./bot.js";

const USAGE = "Usage: run [--server http(s)://HOST:PORT,...] [--token TOKEN] [--invite CODE] [--name NAME]";

function settings() {
  try {
    return parseArgs({
      options: {
        server: { type: "string", default: env.HEARTS_SERVER || "http://127.0.0.1:8080" },
        token: { type: "string", default: env.HEARTS_TOKEN ?? "" },
        invite: { type: "string", default: env.HEARTS_INVITE ?? "" },
        name: { type: "string", default: env.HEARTS_NAME || "TypeScript starter" },
        help: { type: "boolean" },
      },
    }).values;
  } catch (error) {
    return fail(`${(error as Error).message}\n${USAGE}`, 2);
  }
}

function fail(message: string, status = 1): never {
  console.error(message);
  exit(status);
}

const { server, token, invite, name, help } = settings();
const servers = server.split(",");
if (help) console.log(USAGE);
else if (!servers.every((url) => /^https?:\/\/./.test(url))) {
  fail("This bot speaks REST: give --server as http(s)://host:port.");
} else if (/[^!-~]/.test(token)) fail("The token has a space or a character that no token has.");
else await play(servers, token, invite, name).catch((error: Error) => fail(error.message));
