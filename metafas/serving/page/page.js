const $ = (id) => document.getElementById(id);
const NAMES = { live: "Live", attack: "Attack", retake: "Try again", no_face: "No face", unreadable: "Unreadable" };
const PAUSE = 250; // milliseconds between a camera's frames
const sleep = () => new Promise((resolve) => setTimeout(resolve, PAUSE));

let source = null; // a camera's stream or a chosen file
let lesson = null; // the digest of the detector that was taught here
let examples = [];

async function call(path, body) {
  const token = $("token").value.trim();
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const reply = await fetch(path, { method: body ? "POST" : "GET", body, headers }).catch(() => {
    throw new Error("The service does not answer. Is it still running?");
  });
  if (reply.status === 401) throw new Error("Enter the service's token above.");
  if (!reply.ok) throw new Error(sentence((await reply.json()).detail), { cause: reply.status });
  return reply;
}

const sentence = (text) => text[0].toUpperCase() + text.slice(1).replace(/\.?$/, ".");

// Trying the detector

function show(next) {
  source?.getTracks?.().forEach((track) => track.stop());
  source = next;
  const camera = next instanceof MediaStream;
  const clip = next?.type?.startsWith("video/");
  for (const element of [$("video"), $("picture")]) {
    URL.revokeObjectURL(element.src);
    element.removeAttribute("src");
  }
  $("video").srcObject = camera ? next : null;
  if (next && !camera) $(clip ? "video" : "picture").src = URL.createObjectURL(next);
  $("video").hidden = !camera && !clip;
  $("picture").hidden = !next || camera || clip;
  $("empty").hidden = Boolean(next);
  $("stage").classList.toggle("mirrored", camera);
  $("camera").textContent = camera ? "Stop the camera" : "Start the camera";
  $("add-live").disabled = $("add-attack").disabled = !next || clip;
  showVerdicts();
}

async function currentPicture() {
  if (!(source instanceof MediaStream)) return source;
  const { videoWidth: width, videoHeight: height } = $("video");
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").drawImage($("video"), 0, 0);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.95));
}

async function judge() {
  const asked = [source, lesson];
  const paths = lesson ? ["v1/score", `v1/lessons/${lesson}/score`] : ["v1/score"];
  let results = [], problem = "";
  try {
    const picture = await currentPicture();
    if (!picture) return;
    results = await Promise.all(paths.map(async (path) => (await call(path, picture)).json()));
  } catch (error) {
    problem = error.message;
  }
  if (asked[0] === source && asked[1] === lesson) showVerdicts(...results), ($("problem").textContent = problem);
}

function showVerdicts(before, after) {
  for (const [card, result] of [[$("before"), before], [$("after"), after]]) {
    card.hidden = !result;
    if (!result) continue;
    card.className = `verdict ${result.verdict}`;
    card.querySelector("strong").textContent = NAMES[result.verdict];
    card.querySelector("span").textContent = result.reason
      ? sentence(result.reason)
      : `Score ${result.score.toFixed(2)}, threshold ${result.threshold.toFixed(2)}`;
  }
  $("before").querySelector("small").textContent = after ? "Before your lesson" : "Verdict";
  $("problem").textContent = "";
  if (before) $("digest").textContent = before.detector;
  drawBoxes(after ?? before);
}

function drawBoxes(result) {
  const camera = source instanceof MediaStream;
  const width = camera ? $("video").videoWidth : $("picture").naturalWidth;
  const height = camera ? $("video").videoHeight : $("picture").naturalHeight;
  // A clip's box is of one frame, which is not the one that shows.
  const drawn = result?.width && (camera || !$("picture").hidden) && width;
  const faces = !drawn ? [] : result.face_results.length ? result.face_results : [result];
  $("boxes").setAttribute("viewBox", `0 0 ${width} ${height}`);
  $("boxes").replaceChildren(...faces.map((face) => {
    const box = document.createElementNS($("boxes").namespaceURI, "rect");
    for (const name of ["x", "y", "width", "height"]) box.setAttribute(name, face[name]);
    box.setAttribute("class", face.verdict);
    return box;
  }));
}

$("camera").onclick = async () => {
  if (source instanceof MediaStream) return show(null);
  let stream;
  try {
    stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "user", width: { ideal: 960 } } });
  } catch {
    $("problem").textContent = isSecureContext
      ? "The camera could not be opened. Allow this page to use it, or choose a file."
      : "Browsers open a camera only over HTTPS or on localhost. Choose a file instead; a phone can take one.";
    return;
  }
  for (show(stream); source === stream; await sleep()) {
    if (!document.hidden) await judge();
  }
};

$("choose").onclick = () => $("file").click();
$("file").onchange = async () => {
  show($("file").files[0]);
  $("file").value = ""; // so that the same file can be chosen again
  await $("picture").decode().catch(() => {}); // the service reads formats that a browser cannot show
  judge();
};
$("token").onchange = judge;

// Teaching it

function changeExamples(changed) {
  examples = changed;
  lesson = null;
  $("outcome").textContent = $("refusal").textContent = "";
  $("force").checked = false;
  $("insist").hidden = $("download").hidden = $("after").hidden = true;
  showExamples();
}

function showExamples(taught) {
  const counts = { live: 0, attack: 0 };
  $("examples").replaceChildren(...examples.map((example, row) => {
    const item = $("example").content.cloneNode(true);
    const title = `${NAMES[example.label]} example ${++counts[example.label]}`;
    Object.assign(item.querySelector("img"), { src: example.address, alt: title });
    item.querySelector("b").textContent = title;
    if (taught) {
      const told = ({ verdict, score }) => `${NAMES[verdict].toLowerCase()} ${score?.toFixed(2) ?? ""}`;
      item.querySelector("span").textContent = `Before: ${told(taught.before[row])}\nAfter: ${told(taught.after[row])}`;
    }
    item.querySelector("button").onclick = () => {
      URL.revokeObjectURL(example.address);
      changeExamples(examples.filter((other) => other !== example));
    };
    return item;
  }));
  $("teach").disabled = !examples.length;
}

for (const label of ["live", "attack"]) {
  $(`add-${label}`).onclick = async () => {
    const picture = await currentPicture();
    if (picture) changeExamples([...examples, { label, picture, address: URL.createObjectURL(picture) }]);
  };
}

$("teach").onclick = async () => {
  const given = examples, form = new FormData();
  for (const { label, picture } of given) form.append(label, picture);
  $("teach").disabled = true;
  $("refusal").textContent = "";
  $("outcome").textContent = "Learning…";
  try {
    const taught = await (await call(`v1/lessons?force=${$("force").checked}`, form)).json();
    if (given !== examples) return;
    lesson = taught.detector;
    $("outcome").textContent = `${taught.outcome} Now try it on new pictures.`;
    $("download").hidden = false;
    showExamples(taught);
    judge();
  } catch (error) {
    $("outcome").textContent = "";
    $("refusal").textContent = error.message;
    $("insist").hidden = error.cause !== 409; // the labels look mistaken
    showExamples();
  }
};

$("download").onclick = async () => {
  try {
    const href = URL.createObjectURL(await (await call(`v1/lessons/${lesson}`)).blob());
    Object.assign(document.createElement("a"), { href, download: `${lesson}.detector` }).click();
  } catch (error) {
    $("refusal").textContent = error.message;
  }
};

const health = await (await call("healthz")).json();
$("digest").textContent = health.detector;
$("teaching").hidden = !health.teach;
$("sign-in").hidden = !health.needs_token;
