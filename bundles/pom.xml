<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.lotuspick</groupId>
    <artifactId>lotuspick</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>bundles</artifactId>
  <packaging>pom</packaging>

  <modules>
    <module>api</module>
    <module>engines/onednn</module>
    <module>engines/onnxruntime</module>
    <module>engines/torch</module>
    <module>examples</module>
    <module>natives/djl</module>
    <module>natives/dnnl</module>
    <module>natives/ffmpeg</module>
    <module>natives/imaging</module>
    <module>natives/opencv</module>
    <module>natives/ort</module>
    <module>natives/realsense</module>
    <module>plugins/datasets/formats</module>
    <module>plugins/localization/paper-strategy</module>
    <module>plugins/localization/robust-strategy</module>
    <module>plugins/networks/anchor-free-head</module>
    <module>plugins/networks/anchor-head</module>
    <module>plugins/networks/c2f</module>
    <module>plugins/networks/c3-tr</module>
    <module>plugins/networks/c3k2</module>
    <module>plugins/networks/ca</module>
    <module>plugins/networks/cbam</module>
    <module>plugins/networks/csp-blocks</module>
    <module>plugins/networks/csp-darknet</module>
    <module>plugins/networks/eca</module>
    <module>plugins/networks/pyramid-necks</module>
    <module>plugins/networks/resnet</module>
    <module>plugins/networks/sa</module>
    <module>plugins/networks/se</module>
    <module>plugins/networks/shufflenet</module>
    <module>plugins/networks/simam</module>
    <module>plugins/networks/slim-neck</module>
    <module>plugins/sinks/jsonl</module>
    <module>plugins/sinks/live-page</module>
    <module>plugins/sinks/rosbridge</module>
    <module>plugins/sources/bag</module>
    <module>plugins/sources/file-sources</module>
    <module>plugins/sources/live-camera</module>
    <module>plugins/sources/pond</module>
    <module>plugins/sources/video</module>
    <module>plugins/training/augmentations</module>
    <module>plugins/training/box-losses</module>
    <module>plugins/training/mask-losses</module>
    <module>plugins/training/optimizers</module>
    <module>research/commands-research</module>
    <module>research/contract</module>
    <module>research/data</module>
    <module>research/evaluation</module>
    <module>research/localization-evaluation</module>
    <module>research/onnx-export</module>
    <module>research/pytorch-import</module>
    <module>research/quantization</module>
    <module>research/recipe</module>
    <module>research/report</module>
    <module>research/runs</module>
    <module>research/study</module>
    <module>research/training</module>
    <module>runtime/calibration</module>
    <module>runtime/commands</module>
    <module>runtime/localization</module>
    <module>runtime/logging</module>
    <module>runtime/model</module>
    <module>runtime/onnx</module>
    <module>runtime/pipeline</module>
    <module>runtime/prediction</module>
    <module>runtime/registry</module>
    <module>runtime/shell</module>
    <module>runtime/visualization</module>
    <module>support</module>
    <module>testkit</module>
  </modules>

  <build>
    <plugins>
      <plugin>
        <groupId>biz.aQute.bnd</groupId>
        <artifactId>bnd-maven-plugin</artifactId>
        <version>${bnd.version}</version>
        <extensions>true</extensions>
        <configuration>
          <bnd><![CDATA[
            Bundle-SymbolicName: org.lotuspick.$[project.artifactId]
            Import-Package: !org.jspecify.*, *
            # Following the meta-annotations of embedded Kotlin libraries takes 40 s.
            -bundleannotations: org.lotuspick.*
            -dsannotations: org.lotuspick.*
            -metatypeannotations: org.lotuspick.*
            -noimportjava: true
            -noextraheaders: true
          ]]></bnd>
        </configuration>
        <executions>
          <execution>
            <id>jar</id>
            <goals>
              <goal>jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
