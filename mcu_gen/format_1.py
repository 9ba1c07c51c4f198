"""What it takes to open and verify a build folder of format 1."""

import json
import zlib
from typing import Any

from mcu_gen.compiler.corpus import sentence_ids

# Its manifest does not hold the sentences that checked it.
SENTENCES = {
    "en": (
        "Battery low.",
        "The front door is unlocked, and the kitchen window has been open for twenty minutes.",
        "It is minus three degrees outside.",
        "Did anyone feed the dog this evening?",
        "The laundry is finished, so you can hang it out to dry.",
        "Motion was detected near the side entrance.",
        "Stop! The machine is overheating.",
        "Tomorrow will be bright and breezy, with a few showers along the coast.",
        "You have fourteen new messages.",
        "Measure the flour carefully, and stir in the melted butter.",
    ),
    "id": (
        "Baterai lemah.",
        "Pintu depan tidak terkunci, dan jendela dapur terbuka.",
        "Siapa yang memberi makan kucing sore ini?",
        "Cucian sudah selesai dan siap dijemur.",
        "Ada gerakan di dekat pintu samping.",
        "Besok cuaca cerah dan berangin.",
    ),
    "vi": (
        "Pin yếu.",
        "Cửa trước chưa khóa và cửa sổ nhà bếp đang mở.",
        "Chiều nay ai đã cho mèo ăn?",
        "Quần áo đã giặt xong.",
        "Có chuyển động gần lối vào.",
        "Ngày mai trời nắng và có gió nhẹ.",
    ),
}


# Its manifest's hash depends on the order of the keys in each object, which was this.
_KEY_ORDERS = """
    generator build_id target prefix voice_name voice_digest voice_licence voice_config sample_rate
      max_tokens arena_bytes weight_bytes settings phrases program ram estimates accuracy
      layer_snrs checksums files format_version;
    graph sample_rate hop_length n_fft mels dim blocks pw_hidden vocab_size noise_channels dw_kernel
      embed_kernel duration acoustic norm activation local_features max_magnitude lookaheads;
    graph language espeak_voice sample_rate duration_length_scale duration acoustic decoder
      phoneme_id_map;
    vocab_size hidden depth kernel max_tokens max_duration token_depth out_channels adapter;
    mode kernel rank;
    channels stage0_branches stage1_branches stage2_branches post_filter_channels post_filter_layers
      post_filter_kernel post_filter_scale;
    audio bclk ws data pin baud;
    estimated_instructions kernels passes widened layers buffers;
    duration token frame wave synthesis;
    name stage kind macs weight_bytes table_bytes block value channels stride scale offset wraps;
    name role size first last offset;
    stack_bytes flash_bytes instructions_per_second weight_bytes_per_second real_time_mhz;
    worst_frame_snr_db median_snr_db worst_snr_db poor_frame_share worst_level_error tokens
      other_durations
"""


def in_written_order(fields: dict[str, Any]) -> dict[str, Any]:
    """Undo any reordering of a manifest's keys, except among a vocoder's checksums."""
    config = fields["voice_config"]
    inputs = {} if config["graph"] == "vocos" else sentence_ids(config, SENTENCES)
    orders = [order.split() for order in _KEY_ORDERS.split(";")]
    orders.append([layer["name"] for layer in fields["program"]["layers"]])
    orders.append(
        [*(f"{zlib.crc32(bytes(ids)):08x}" for ids in inputs.values()), *fields["checksums"]]
    )

    def ordered(members: dict[str, Any]) -> dict[str, Any]:
        order = next((keys for keys in orders if members.keys() <= set(keys)), sorted(members))
        return {key: members[key] for key in order if key in members}

    restored: dict[str, Any] = json.loads(json.dumps(fields), object_hook=ordered)
    return restored
