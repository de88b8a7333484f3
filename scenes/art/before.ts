async function load(url: string) {
  for (let n = 0; n < 5; n++) {
    const reply = await fetch(url);
    if (reply.ok) return reply.json();
  }
  throw new Error("gave up");
}
