// What someone typed and did not send is kept in this tab. Nobody else who uses the tab may find it.
"use strict";

{
  const OWNER = "desk:owner";
  const forget = () => {
    for (const key of Object.keys(sessionStorage)) if (key.startsWith("desk:")) sessionStorage.removeItem(key);
  };
  const { user } = document.currentScript.dataset;
  if (sessionStorage.getItem(OWNER) !== user) forget();
  sessionStorage.setItem(OWNER, user);
  document.getElementById("log-out")?.addEventListener("submit", forget);
}
