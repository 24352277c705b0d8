# Renders a film on a farm: each task draws a range of frames, and a last step joins them into an MP4.
# Workers need bash, halfshade and the same kind of GPU; to join or to take an input, ffmpeg too. To try it on one machine:
#
#     pip install openjd-cli
#     openjd run examples/film-job.yaml -p Project=. -p Shader=gallery:showcase -p Output=film -p LastFrame=119
specificationVersion: jobtemplate-2023-09
name: "halfshade film"

parameterDefinitions:
  - name: Project
    description: The folder with the shader and all that it reads.
    type: PATH
    objectType: DIRECTORY
    dataFlow: IN
  - name: Shader
    description: The shader's file in that folder, or gallery:NAME.
    type: STRING
  - name: Input
    description: A film or numbered pictures in that folder, for the shader to work on. A film keeps its sound.
    type: STRING
    default: ""
  - name: Output
    description: The folder that gets frames/ and film.mp4.
    type: PATH
    objectType: DIRECTORY
    dataFlow: INOUT
  - name: LastFrame
    description: Frames are counted from 0.
    type: INT
    minValue: 0
    default: 599
  - { name: FramesPerTask, type: INT, minValue: 1, default: 60 }
  - { name: Size, description: "Without one, the input's or 1920x1080.", type: STRING, default: "" }
  - { name: Fps, description: "Without one, the input's or 60.", type: STRING, default: "" }
  - { name: Samples, type: INT, minValue: 1, default: 1 }
  - name: Path
    description: Pinned, so that no worker chooses for itself. Compute is many times faster on data-centre GPUs.
    type: STRING
    allowedValues: [fragment, compute]
    default: fragment
  - name: Date
    description: iDate at frame 0. Pinned, so that it does not jump from one range to the next.
    type: STRING
    default: "2025-01-01T12:00:00"
  - name: Sound
    description: Whether the shader has a mainSound to put into the film.
    type: STRING
    allowedValues: ["no", "yes"]
    default: "no"
  - { name: Halfshade, description: The program on the workers., type: STRING, default: halfshade }

steps:
  - name: Frames
    parameterSpace:
      taskParameterDefinitions:
        - { name: First, type: INT, range: "0-{{Param.LastFrame}}:{{Param.FramesPerTask}}" }
    script:
      actions:
        onRun:
          command: bash
          # Texts are passed as arguments, so that the shell never reads them as code.
          args:
            - "{{Task.File.Render}}"
            - "{{Param.Project}}"
            - "{{Param.Halfshade}}"
            - "{{Param.Input}}"
            - "{{Param.Size}}"
            - "{{Param.Fps}}"
            - "--output={{Param.Output}}/frames/%06d.png"
            - "--samples={{Param.Samples}}"
            - "--path={{Param.Path}}"
            - "--date={{Param.Date}}"
            - "--"
            - "{{Param.Shader}}"
      embeddedFiles:
        - name: Render
          type: TEXT
          data: |
            set -eu
            first={{Task.Param.First}}
            end=$((first + {{Param.FramesPerTask}}))
            if ((end > {{Param.LastFrame}})); then end=$(({{Param.LastFrame}} + 1)); fi
            cd "$1"
            source "{{Task.File.Rate}}" "$3" "$5"
            exec "$2" render --frames "$first..$end" --resume --fps "$fps" ${3:+"--input=$3"} ${4:+"--size=$4"} "${@:6}"
        - &rate
          name: Rate
          type: TEXT
          data: |
            # Sets `fps` from the input and the rate that is given. A film of uneven frames gets its mean rate.
            fps=$2
            if [ -z "$fps" ] && [ -f "$1" ]; then
              fps=$(ffprobe -v error -select_streams V:0 -show_entries stream=avg_frame_rate -of default=nw=1:nk=1 "file:$1" | head -1)
            fi
            case $fps in "" | 0/0) fps=60 ;; esac

  - name: Join
    dependencies:
      - dependsOn: Frames
    script:
      actions:
        onRun:
          command: bash
          args:
            - "{{Task.File.Join}}"
            - "{{Param.Project}}"
            - "{{Param.Halfshade}}"
            - "{{Param.Shader}}"
            - "{{Param.Output}}"
            - "{{Param.Fps}}"
            - "{{Param.Input}}"
      embeddedFiles:
        - *rate
        - name: Join
          type: TEXT
          data: |
            set -eu
            project=$1 halfshade=$2 shader=$3 output=$4 input=$6
            cd "$project"
            source "{{Task.File.Rate}}" "$input" "$5"
            count=$(({{Param.LastFrame}} + 1))
            inputs=(-framerate "$fps" -i frames/%06d.png)
            if [ {{Param.Sound}} = yes ]; then
              "$halfshade" render --path {{Param.Path}} --fps "$fps" --frames "0..$count" -o "$output/sound.wav" -- "$shader"
              inputs+=(-i sound.wav -c:a aac -b:a 256k)
            elif [ -f "$input" ]; then
              seconds=$(awk -v count=$count -v fps="$fps" 'BEGIN { print count * (split(fps, part, "/") > 1 ? part[2] : 1) / part[1] }')
              inputs+=(-t "$seconds" -i "file:$(realpath -- "$input")" -map 0:v -map '1:a?' -c:a aac -b:a 256k)
            fi
            cd "$output"
            trap 'rm -f film.part' EXIT
            ffmpeg -nostdin -v error -xerror -y "${inputs[@]}" \
              -vf "trim=end_frame=$count,scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd" \
              -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv \
              -c:v libx264 -pix_fmt yuv420p -crf 14 -aq-mode 3 -f mp4 -movflags +faststart+write_colr film.part
            mv film.part film.mp4
