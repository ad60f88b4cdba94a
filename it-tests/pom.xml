<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.lotuspick</groupId>
    <artifactId>lotuspick</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>it-tests</artifactId>
  <description>Tests that drive the assembled products, or use many bundles on one class path</description>

  <properties>
    <!-- A heap of fixed size lets tests read native memory off the size of the process. -->
    <test.heap>-Xms768m -Xmx768m -XX:+AlwaysPreTouch</test.heap>
  </properties>

  <dependencies>
    <dependency>
      <groupId>biz.aQute.bnd</groupId>
      <artifactId>biz.aQute.resolve</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.lotuspick</groupId>
      <artifactId>examples</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.lotuspick</groupId>
      <artifactId>api</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.lotuspick</groupId>
      <artifactId>lotuspick-research</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.lotuspick</groupId>
      <artifactId>lotuspick-robot</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.lotuspick</groupId>
      <artifactId>testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <!-- The products exist only once the other modules are packaged. -->
            <id>default-test</id>
            <phase>package</phase>
            <configuration>
              <!-- Two classes at a time, on a thread each: most of a test's time is starting up. -->
              <forkCount>2</forkCount>
              <!-- The longest classes then start early enough for both forks to end together. -->
              <runOrder>alphabetical</runOrder>
              <environmentVariables>
                <LOTUS_THREADS>1</LOTUS_THREADS>
                <OMP_NUM_THREADS>1</OMP_NUM_THREADS>
                <!-- These processes end before the optimizing compiler would pay. -->
                <LOTUS_JAVA_OPTIONS>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</LOTUS_JAVA_OPTIONS>
              </environmentVariables>
              <systemPropertyVariables>
                <!-- oneDNN's threads spin while they wait, which a fork on the same core pays for. -->
                <lotus.threads>1</lotus.threads>
              </systemPropertyVariables>
              <includes>
                <include>**/*IT.java</include>
                <include>**/*Test.java</include>
              </includes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
