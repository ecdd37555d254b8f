// A search for "public class Decoy" must not be fooled by this comment, or by the class before the real one.
class Words {
    static final String GREETING = "hello";
}

public class Greeter {
    public static void main(String[] arguments) {
        System.out.println(Words.GREETING);
    }
}
