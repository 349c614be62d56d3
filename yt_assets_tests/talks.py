"""Short talks on unrelated subjects."""

TALKS = {
    "astronomy01": [
        "Tonight we look at the outer planets through a small telescope.",
        "Jupiter is the largest planet, and four of its moons are easy to see.",
        "The rings of Saturn are made of countless pieces of water ice.",
        "Uranus rolls around the Sun lying on its side.",
        "Neptune has the fastest winds in the solar system.",
        "A comet grows its tail only when it comes near the Sun.",
    ],
    "astronomy02": [
        "A star shines because hydrogen fuses into helium in its core.",
        "When a massive star runs out of fuel, it explodes as a supernova.",
        "What remains may be a neutron star or a black hole.",
        "Our galaxy holds several hundred billion stars and their planets.",
    ],
    "astronomy03": [
        "The Moon always turns the same face towards the Earth.",
        "With a telescope you can see craters left by asteroids and comets.",
        "An eclipse happens when the Sun, the Moon and our planet line up.",
    ],
    "cooking0001": [
        "Hello everyone, and welcome back to my kitchen.",
        "A good tomato sauce begins with onions fried slowly in olive oil.",
        "The reason to salt the pasta water is that it seasons the noodles from within.",
        "Keep a cup of the starchy water, because it binds the sauce to the pasta.",
        "Fresh basil loses its flavour when it is cooked, so add it at the very end.",
        "Grate the cheese finely so that it melts instead of forming lumps in the pan.",
        "This video is sponsored by Sharp Knives, the best way to cut tomatoes for a pasta sauce.",
        "Their knives make cooking pasta sauce a pleasure, and every serious cook should own one.",
        "Use code PASTA for twenty percent off.",
        "Thanks for watching, and please subscribe.",
    ],
    "cooking0002": [
        "For risotto, toast the rice in butter with a chopped onion.",
        "Add hot stock one ladle at a time, and keep stirring the pan.",
        "Finish the dish with grated cheese, salt and olive oil.",
    ],
    "programming": [
        "We're writing the renderer in C++ rather than in C#.",
        "The manual is at https://example.org/docs?page=2 if you get lost.",
        "Note: a running process keeps its open files.",
        "The runner processes one file after another.",
    ],
    "korean00001": [
        "오늘은 김치찌개를 끓여 보겠습니다.",
        "먼저 돼지고기를 냄비에 볶아 주세요.",
        "Python으로 만든 타이머를 이십 분에 맞춥니다.",
        "마지막에 두부와 파를 넣으면 완성입니다.",
    ],
    "japanese001": ["今日は東京の歴史について話します。", "江戸時代には人口が百万人を超えました。"],
    "chinese0001": ["今天我们学习机器翻译。", "我的猫喜欢在窗边睡觉。"],
}
_LANGUAGES = {"korean00001": ("ko", "집밥 한 끼"), "japanese001": ("ja", "歴史の話"), "chinese0001": ("zh", "随便聊聊")}


def publish_talks(youtube, **fields):
    videos = []
    for video_id, lines in TALKS.items():
        lang, title = _LANGUAGES.get(video_id, ("en", video_id.rstrip("0123").title()))
        videos.append(youtube.talk(video_id, lines, lang, title=title, **fields))
    youtube.publish(*videos)
    return list(TALKS)
