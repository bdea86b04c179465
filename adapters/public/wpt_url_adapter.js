import { URL } from "whatwg-url";
import { serve } from "./loop.js";

await serve({
  "parse-url"({ input, base }) {
    const url = URL.parse(input, base ?? undefined);
    if (url === null) return { failure: true };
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
