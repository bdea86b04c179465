import { URL } from "whatwg-url";
import { serve } from "./loop.js";

await serve({
  "parse-url"({ input, base }) {
    let url;
    try {
      url = new URL(input, base ?? undefined);
    } catch (error) {
      if (error instanceof TypeError) return { failure: true };
      throw error;
    }
    const { href, origin, protocol, username, password, host, hostname, port, pathname, search, hash } = url;
    const parts = {
      href,
      origin,
      protocol,
      username,
      password,
      host,
      hostname,
      port,
      pathname,
      search,
      hash,
    };
    return { ...parts, searchParams: String(url.searchParams) };
  },
});
