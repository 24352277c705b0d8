<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="text/x-glsl">
    <comment>GLSL shader</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.glsl"/>
    <glob pattern="*.frag"/>
    <glob pattern="*.fsh"/>
    <glob pattern="*.isf"/>
    <!-- F# and Forth use this extension too, and win where they are registered. -->
    <glob pattern="*.fs" weight="30"/>
  </mime-type>
  <mime-type type="text/wgsl">
    <comment>WGSL shader</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.wgsl"/>
  </mime-type>
</mime-info>
