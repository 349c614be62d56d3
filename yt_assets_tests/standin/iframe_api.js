// Stands in for YouTube's IFrame Player API, as its reference describes it. It proves nothing about YouTube.
// A test sets `window.standIn.error` to the code that the player is to fail with.

const [PLAYING, PAUSED, CUED] = [1, 2, 5];
const settings = (window.standIn ??= {});

class Player {
  #state = CUED;
  #rate = 1;
  #since = 0;
  #time;

  constructor(frame, { events }) {
    const options = new URL(frame.src).searchParams;
    if (options.get("enablejsapi") !== "1" || options.get("origin") !== location.origin) return; // it stays silent
    this.#time = +options.get("start");
    const error = ["no-referrer", "same-origin", ""].includes(frame.referrerPolicy) ? 153 : settings.error;
    setTimeout(() => {
      events.onReady({ target: (settings.player = this) });
      if (error) events.onError({ target: this, data: error });
    }, 50);
  }

  #become(state, time = this.#state === CUED ? this.#time : this.getCurrentTime()) {
    [this.#state, this.#time, this.#since] = [state, time, performance.now()];
  }

  getCurrentTime() {
    const elapsed = this.#state === PLAYING ? ((performance.now() - this.#since) / 1000) * this.#rate : 0;
    return this.#state === CUED ? 0 : this.#time + elapsed;
  }

  getDuration = () => (this.#state === CUED ? 0 : 130);
  getPlayerState = () => this.#state;
  playVideo = () => this.#become(PLAYING);
  pauseVideo = () => this.#become(PAUSED);
  seekTo = (seconds) => this.#become(this.#state === PAUSED ? PAUSED : PLAYING, seconds);

  setPlaybackRate(rate) {
    this.#become(this.#state);
    this.#rate = rate;
  }
}

window.YT = { Player };
window.onYouTubeIframeAPIReady();
