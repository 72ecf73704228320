import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Scanner;
import javax.xml.transform.stream.StreamSource;
import net.sf.saxon.s9api.Processor;
import net.sf.saxon.s9api.SaxonApiException;
import net.sf.saxon.s9api.Xslt30Transformer;
import net.sf.saxon.s9api.XsltExecutable;

/**
 * Transforms one input from bytes to bytes, again and again, and checks each output.
 *
 * <p>Arguments: STYLESHEET INPUT EXPECTED WARM-UP. Once warm, it prints Saxon's version. Then it
 * runs for each number of seconds that it reads, and prints the messages in a second. All times are
 * this thread's on the processor, so the JVM's other threads, which compile and collect garbage,
 * cost Saxon nothing.
 */
public class Saxon {
    private static final int BATCH = 100;
    private static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();

    private final Processor processor = new Processor(false);
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();
    private final XsltExecutable stylesheet;
    private final byte[] input;
    private final byte[] expected;

    private Saxon(String[] arguments) throws Exception {
        stylesheet = processor.newXsltCompiler().compile(new StreamSource(new File(arguments[0])));
        input = Files.readAllBytes(Path.of(arguments[1]));
        expected = Files.readAllBytes(Path.of(arguments[2]));
    }

    private void transform() throws SaxonApiException {
        output.reset();
        Xslt30Transformer transformer = stylesheet.load30();
        StreamSource source = new StreamSource(new ByteArrayInputStream(input));
        transformer.applyTemplates(source, transformer.newSerializer(output));
        if (!Arrays.equals(output.toByteArray(), expected)) {
            throw new IllegalStateException("the output is wrong: " + output);
        }
    }

    private double rate(String seconds) throws SaxonApiException {
        long began = CLOCK.getCurrentThreadCpuTime();
        long count = 0;
        double used;
        do {
            for (int i = 0; i < BATCH; i++) {
                transform();
            }
            count += BATCH;
            used = (CLOCK.getCurrentThreadCpuTime() - began) / 1e9;
        } while (used < Double.parseDouble(seconds));
        return count / used;
    }

    public static void main(String[] arguments) throws Exception {
        Saxon saxon = new Saxon(arguments);
        saxon.rate(arguments[3]);
        System.out.println(saxon.processor.getSaxonProductVersion());
        for (Scanner turns = new Scanner(System.in); turns.hasNext(); ) {
            System.out.println(saxon.rate(turns.next()));
        }
    }
}
