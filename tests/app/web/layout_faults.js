// What is cut off or covered at the table, in words.
() => {
  const onFelt = ".spread .card, .tray .card, .tray > span, .stock > span, .pile, .name, .score, .tag";
  const around = "header > :is(a, button), #title, #facts .tag, #coach, #recent, #status, #graph, #actions > *, #absence > *";
  const parts = [...document.querySelectorAll(`#felt :is(${onFelt}), #match :is(${around})`)].filter(
    (one) => one.offsetWidth && one.offsetHeight,
  );
  const name = (one) => `${one.id || one.className} "${one.ariaLabel ?? one.textContent}"`;
  const onScreen = (one) => ((r) => [r.left, r.top, r.right, r.bottom])(one.getBoundingClientRect());
  // In the felt's plane, since the box around a tilted shape is too large.
  const flat = (element) => {
    if (!element.closest("#felt")) return onScreen(element);
    let [x, y] = [0, -5000];
    for (let one = element; one.id !== "felt"; one = one.offsetParent) {
      [x, y] = [x + one.offsetLeft + one.offsetParent.clientLeft, y + one.offsetTop + one.offsetParent.clientTop];
    }
    return [x, y, x + element.offsetWidth, y + element.offsetHeight];
  };
  const isWithin = (a, b) => a[0] >= b[0] - 1.5 && a[1] >= b[1] - 1.5 && a[2] <= b[2] + 1.5 && a[3] <= b[3] + 1.5;
  const faults = document.documentElement.scrollWidth > innerWidth ? ["the page is too wide"] : [];
  for (const one of parts) {
    const zone = one.closest(".seat, .middle");
    const frames = [[0, 0, innerWidth, innerHeight], onScreen(one.closest("#stage, header, footer"))];
    if (one.closest("#talk")) frames.push(onScreen(one.closest("#talk")));
    if (!frames.every((frame) => isWithin(onScreen(one), frame))) faults.push(`${name(one)} is cut off`);
    if (zone && !isWithin(flat(one), flat(zone))) faults.push(`${name(one)} leaves its zone`);
    const overflows = one.scrollWidth > one.clientWidth + 2 || one.scrollHeight > one.clientHeight + 2;
    const mayScroll = one.id === "recent" && one.parentElement.offsetHeight >= 0.3 * innerHeight - 1;
    if (overflows && !mayScroll && one.clientWidth && !one.matches(".card, .score")) faults.push(`${name(one)} overflows`);
    if (one.matches("button.card") && one.offsetWidth < 20) faults.push(`${name(one)} is too small to tap`);
  }
  const boxes = parts.map(flat);
  for (const [index, a] of boxes.entries()) {
    for (const [other, b] of boxes.slice(0, index).entries()) {
      const overlap = Math.min(Math.min(a[2], b[2]) - Math.max(a[0], b[0]), Math.min(a[3], b[3]) - Math.max(a[1], b[1]));
      if (overlap > 1.5) faults.push(`${name(parts[index])} covers ${name(parts[other])}`);
    }
  }
  return faults;
};
