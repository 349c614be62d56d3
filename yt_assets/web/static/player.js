// One interface over the browser's player, YouTube's, and none: time, duration, isPlaying, seek, play, pause, rate.
// `fail(why)` names one of the page's [data-why] sentences.

const YOUTUBE_ERRORS = { 100: "removed", 101: "forbidden", 150: "forbidden" };
const PATIENCE_MS = 15000;

// It only remembers a place, so that the transcript and the link to the original still work.
export function noPlayer(time) {
  const nothing = () => {};
  return {
    time: () => time,
    duration: () => 0,
    isPlaying: () => false,
    seek: (seconds) => (time = seconds),
    play: nothing,
    pause: nothing,
    rate: nothing,
  };
}

export function browserPlayer(screen, { source, start, title, player }, fail) {
  const media = Object.assign(document.createElement("video"), { controls: true, playsInline: true, ariaLabel: title });
  media.setAttribute("controlslist", "nofullscreen"); // its own would leave the subtitles behind
  media.onloadedmetadata = () => screen.classList.toggle("has-picture", media.videoWidth > 0);
  media.onerror = async () => {
    const isServed = player === "file" && (await fetch(source, { headers: { Range: "bytes=0-0" } }).catch(() => null));
    fail(isServed ? (isServed.ok ? "format" : "missing") : "unreachable");
  };
  media.src = source;
  media.currentTime = +start;
  screen.append(media);
  return {
    time: () => media.currentTime,
    duration: () => media.duration || 0,
    isPlaying: () => !media.paused,
    seek: (seconds) => (media.currentTime = seconds),
    play: () => media.play().catch(() => {}), // a browser may wait for a click, and errors come to onerror
    pause: () => media.pause(),
    rate: (rate) => (media.playbackRate = rate),
  };
}

export function youtubePlayer(screen, { id, start, title }, fail) {
  const options = { enablejsapi: 1, origin: location.origin, start: Math.floor(start), playsinline: 1, rel: 0 };
  const frame = Object.assign(document.createElement("iframe"), {
    title,
    allow: "autoplay; encrypted-media; picture-in-picture",
    referrerPolicy: "strict-origin-when-cross-origin", // without a Referer, YouTube answers with error 153
    src: `https://www.youtube-nocookie.com/embed/${id}?${new URLSearchParams(options)}&fs=0`,
  });
  const script = Object.assign(document.createElement("script"), { src: "https://www.youtube.com/iframe_api" });
  const timer = setTimeout((script.onerror = () => fail("unreachable")), PATIENCE_MS);
  let ready;
  let [wanted, shouldPlay] = [+start, false];
  // Until it has started, it gives its time as 0.
  const hasStarted = () => ready && ![-1, 5].includes(ready.getPlayerState());
  const onReady = ({ target }) => {
    clearTimeout(timer);
    ready = target;
    if (wanted !== +start) ready.seekTo(wanted, true);
    if (shouldPlay) ready.playVideo();
  };
  const onError = ({ data }) => fail(YOUTUBE_ERRORS[data] ?? "refused");
  window.onYouTubeIframeAPIReady = () => new YT.Player(frame, { events: { onReady, onError } });
  screen.append(frame, script);
  return {
    time: () => (hasStarted() ? ready.getCurrentTime() : wanted),
    duration: () => ready?.getDuration() ?? 0,
    isPlaying: () => [1, 3].includes(ready?.getPlayerState()),
    seek(seconds) {
      wanted = seconds;
      ready?.seekTo(seconds, true);
    },
    play: () => (ready ? ready.playVideo() : (shouldPlay = true)),
    pause: () => (ready ? ready.pauseVideo() : (shouldPlay = false)),
    rate: (rate) => ready?.setPlaybackRate(rate),
  };
}
