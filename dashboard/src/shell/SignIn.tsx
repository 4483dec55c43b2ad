import { useState } from "preact/hooks";
import { token } from "../api/client";
import { signIn } from "../api/live";
import { Empty, Failure } from "../ui/Loaded";
import { Page } from "../ui/layout";

export function SignIn() {
  const [secret, setSecret] = useState("");

  function submit(event: Event): void {
    event.preventDefault();
    signIn(secret.trim());
  }

  return (
    <Page title="This server needs a token">
      {token.value && (
        <Failure error={{ message: "The server does not know that token", hint: "It may have been revoked." }} />
      )}
      <form class="toolbar" onSubmit={submit}>
        <input
          type="password"
          aria-label="Token"
          placeholder="Token"
          required
          pattern="[ -~]+"
          value={secret}
          onInput={(event) => setSecret(event.currentTarget.value)}
        />
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
      <Empty text="`belay token add NAME --role person` makes one." />
    </Page>
  );
}
