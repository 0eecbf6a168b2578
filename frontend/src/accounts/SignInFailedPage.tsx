import { Loaded } from "../ui";
import { DeadEnd } from "./Door";
import { useSignInOptions } from "./queries";

export default function SignInFailedPage() {
  return (
    <Loaded query={useSignInOptions()}>
      {({ failure }) => (
        <DeadEnd
          title="Single sign-on did not work"
          lead={failure ?? "This sign-in did not start in this browser, or has been used. Try again."}
        />
      )}
    </Loaded>
  );
}
