# Two voices on ESPHome's host platform. The test links their builds beside this file.
esphome:
  name: host
  on_boot:
    priority: -100
    then:
      - tts_voice.say: door_open
      - tts_voice.say: {phrase: battery, values: [!lambda "return NAN;"]}
      - tts_voice.speak: !lambda "return {1, 200, 2};"
      - tts_voice.say:
          phrase: temperature
          values:
            - {number: !lambda "return -21.46f;", decimals: 1}
            - {hour: 7, minute: !lambda "return 5;"}
      - tts_voice.say: {phrase: battery, values: [16777217.5]}
      - wait_until: {not: tts_voice.is_speaking}

      - tts_voice.say: door_open
      - tts_voice.say: door_open
      - wait_until: {lambda: "return id(output_1).has_buffered_data();"}
      - tts_voice.stop
      - tts_voice.speak: {ids: 1 22 42 2, volume: 40%}
      - wait_until: {not: tts_voice.is_speaking}

      - tts_voice.say: {phrase: door_open, repeat: true}
      - wait_until: {lambda: "return id(output_1).has_buffered_data();"}
      - tts_voice.chime: {priority: 1}
      - tts_voice.speak: {ids: 1 22 42 2, priority: !lambda "return 1;", volume: !lambda "return NAN;"}
      - wait_until: {not: tts_voice.is_speaking}

      - tts_voice.say: Go id(x) // "é"
      - tts_voice.say: {text: !lambda 'return "Hi. " + to_string(7);', volume: 50%}
      - tts_voice.say:
          phrase: kinds
          values: [!lambda 'return "Anna";', garage, 2, monday, {month: 3, day: 14}, "04"]
      - wait_until: {not: tts_voice.is_speaking}

      - my_voice_voice.speak: [1, 30, 15, 2]
      - my_voice_voice.say: -1. Go
      - wait_until: {not: my_voice_voice.is_speaking}
      - lambda: exit(0);

host:
logger:
mdns: {disabled: true}

external_components:
  - source: .
    components: [recorder]
  - source: first/esphome/components
  - source: second/esphome/components

speaker:
  - platform: recorder
    id: output_1
  - platform: recorder
    id: output_2
    sample_rate: 48000

tts_voice:
  speaker: output_1
my_voice_voice:
  speaker: output_2
  speed: 120%
  volume: 50%
